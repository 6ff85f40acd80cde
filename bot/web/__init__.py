"""The routes. A webhook only becomes a stored task here; no route calls GitHub's API for one."""
