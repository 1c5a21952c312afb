"""Getting started: a vault, and all that connects it."""
