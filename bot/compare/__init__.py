"""Two sides and a patch to a verdict, and failures to their root causes. All of it is pure."""
