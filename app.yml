# The App's manifest. The set-up page sends it to GitHub, adding this server's addresses.
name: logscan
description: Says what a pull request made worse or better, and why CI is red.
public: false

default_permissions:
  # Read runs, jobs, logs and artifacts. Write is only for `/logscan retry`: with read, all else works.
  actions: write
  # Keep the logscan check run, and read the annotations of jobs.
  checks: write
  # Read .github/logscan.yml, commits, patches and the file tree.
  contents: read
  # GitHub delivers comments on pull requests (issue_comment) only to Apps that can read issues.
  issues: read
  # Ask whether a commenter has write access.
  metadata: read
  # Keep the one comment, and react to commands.
  pull_requests: write

default_events:
  # The Re-run button of the logscan check, "Re-run all checks", and a new commit in the merge queue.
  - check_run
  - check_suite
  # Slash commands.
  - issue_comment
  # A pull request was opened, closed, reopened, pushed to or given another base.
  - pull_request
  # A job failed, which is then reported before its run ends. All else works without this.
  - workflow_job
  # A run ended.
  - workflow_run
