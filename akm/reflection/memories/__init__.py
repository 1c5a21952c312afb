"""Sorting the entries of the runtimes' own memory, as they are imported or afterwards."""
