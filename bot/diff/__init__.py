"""What a patch changes: its files, its lines and the functions that hold them. All of it is pure."""
