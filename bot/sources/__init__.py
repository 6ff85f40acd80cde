"""Finds the logs and reports in files, folders and archives, within the size limits."""
