"""GitHub's REST API as typed calls. No raw payload leaves this package."""
