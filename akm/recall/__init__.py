"""What a session is given: the brief at its start."""
