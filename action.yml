name: logscan
description: Keeps one comment on each pull request, on what it made worse or better and why CI is red
branding:
  icon: search
  color: gray-dark

inputs:
  token:
    description: The workflow's own token. logscan knows its comment by the login github-actions[bot].
    default: ${{ github.token }}

outputs:
  head:
    description: The commit that the report describes. Every output is empty if this run made no report.
    value: ${{ steps.logscan.outputs.head }}
  base:
    description: The baseline's commit, if there is one
    value: ${{ steps.logscan.outputs.base }}
  new:
    description: The number of new diagnostics
    value: ${{ steps.logscan.outputs.new }}
  fixed:
    description: The number of fixed diagnostics
    value: ${{ steps.logscan.outputs.fixed }}
  unchanged:
    description: The number of diagnostics that the base has too
    value: ${{ steps.logscan.outputs.unchanged }}
  unverified:
    description: The number of the base's diagnostics that the head never got to check
    value: ${{ steps.logscan.outputs.unverified }}
  uncompared:
    description: The number of diagnostics with no baseline
    value: ${{ steps.logscan.outputs.uncompared }}
  accepted:
    description: The number of new diagnostics that were accepted
    value: ${{ steps.logscan.outputs.accepted }}
  failed_jobs:
    description: The number of failed and timed-out jobs
    value: ${{ steps.logscan.outputs.failed_jobs }}
  cancelled_jobs:
    description: The number of cancelled jobs
    value: ${{ steps.logscan.outputs.cancelled_jobs }}
  pending_runs:
    description: The number of workflows that have not ended
    value: ${{ steps.logscan.outputs.pending_runs }}

runs:
  using: composite
  steps:
    # Into a folder of its own. Nothing is added to the job's PATH, and -I keeps the job's folder and
    # Python settings out.
    - name: Install logscan
      shell: bash
      run: |
        home="$RUNNER_TEMP/logscan"
        [[ -e $home/installed ]] && exit 0
        for python in python3 python python3.{14..11} "${RUNNER_TOOL_CACHE:-/opt/hostedtoolcache}"/Python/3.*/*/bin/python3 ""; do
          if [[ -z $python ]]; then
            echo "::error::logscan needs Python 3.11 or later, with venv. Run actions/setup-python before it."
            exit 2
          fi
          "$python" -I -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
        done
        "$python" -I -m venv --clear "$home"
        "$home/bin/python" -I -m pip install --quiet --disable-pip-version-check --no-compile --no-deps \
          --only-binary :all: --constraint "$GITHUB_ACTION_PATH/constraints.txt" \
          --requirement "$GITHUB_ACTION_PATH/bot/action/requirements.txt"
        packages=$("$home/bin/python" -I -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
        echo "$GITHUB_ACTION_PATH" > "$packages/logscan.pth"
        touch "$home/installed"
    - name: logscan action
      id: logscan
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
      run: |
        "$RUNNER_TEMP/logscan/bin/python" -I -m bot action
