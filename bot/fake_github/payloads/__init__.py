"""Records as the JSON that GitHub sends, in the REST API and in webhooks alike."""
