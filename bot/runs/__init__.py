"""One workflow run to its scanned jobs. It needs no pull request, no App and no database."""
