"""The GitHub Action: what the App does for an event, with a workflow's token and no database."""
