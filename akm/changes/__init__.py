"""The only code that writes a user's files: planned, locked, journalled, whole or not at all."""
