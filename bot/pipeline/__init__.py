"""From a pull request to its verdict, and from the verdict to the comment and the check run."""
