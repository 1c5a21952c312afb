"""Sharing a vault between machines, through a git remote."""
