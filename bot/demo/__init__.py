"""The pull request, project and logs that `logscan demo` shows."""
