"""The REST API's endpoints, one module for each area."""
