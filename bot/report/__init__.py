"""A verdict as a comment, a check run, text, JSON or SARIF."""
