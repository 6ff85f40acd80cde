"""Bytes to lines to diagnostics."""

# Part of a stored scan's key. Raise it whenever a log could be read differently.
VERSION = 2
