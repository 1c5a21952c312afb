"""One folder for each runtime that akm knows, named as its file in `adapters/` is.

A folder holds all the code that is particular to its runtime, and offers the class as `RUNTIME`.
"""
