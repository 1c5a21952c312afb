"""What each agent runtime reads, remembers and permits, and how akm starts it.

A runtime is a TOML file in `adapters/`, and one module in `builtin/` for what is not data.
"""
