"""Starting a session small, and finding the rest: brief, search, show, graph."""
