"""What is known about the notes, in SQLite files that can be deleted at any time. All SQL is here."""
