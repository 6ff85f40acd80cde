"""logscan. The command, its JSON and its routes are the interface; these modules are internal."""
