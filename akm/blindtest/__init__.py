"""The blind test: three ordinary requests to a fresh session, graded by what is on disk."""
