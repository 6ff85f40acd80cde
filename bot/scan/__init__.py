"""Bytes to lines to diagnostics."""
