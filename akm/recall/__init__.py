"""What a session is given: the brief at its start, and notes for its prompts and failures."""
