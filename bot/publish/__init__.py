"""A report to the comment, the check run and the answers to commands. It needs no App and no database."""
