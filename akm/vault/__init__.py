"""A vault on disk: its notes, links, index, log, cache and history."""
