"""The blind test: ordinary requests to a fresh session, graded by what is on disk."""
