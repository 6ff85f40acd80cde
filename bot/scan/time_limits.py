"""Patterns for GitHub's words about a job or a step that ran out of time, in a log or an annotation."""

JOB_TIMED_OUT = r"The job .{0,300}exceeded the maximum execution time"
TIMED_OUT = rf"{JOB_TIMED_OUT}|The action (?:'.{{0,300}}' )?has timed out"
# For annotations. In a log, a background step's end is not the end of the step that is printing.
ANYTHING_TIMED_OUT = rf"{TIMED_OUT}|The background step '.{{0,300}}' has timed out"
