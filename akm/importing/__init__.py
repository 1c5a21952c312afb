"""Bringing in what the runtimes remember, and folders of notes."""
