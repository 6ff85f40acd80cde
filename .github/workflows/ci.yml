name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    runs-on: ubuntu-24.04
    # .ci/run is for Debian. On Ubuntu, the chromium package only points to a snap.
    container:
      image: python:3.11-bookworm
      # Tests kill servers, and something must reap the processes that those leave.
      options: --init
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: .ci/run
