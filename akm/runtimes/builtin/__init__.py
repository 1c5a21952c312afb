"""One module for each runtime that akm knows, named as its file in `adapters/` is.

A module holds all the code that is particular to its runtime, and offers its class as `RUNTIME`.
"""
