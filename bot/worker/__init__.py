"""Tasks to the pipeline: retries, pacing, catch-up and pruning."""
