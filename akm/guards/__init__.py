"""Guards: the hold of a note on a tool call."""
