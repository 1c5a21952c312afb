"""The pointer in each runtime's entry file, and akm's keys in its config."""
