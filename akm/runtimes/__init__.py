"""What each agent runtime reads, remembers and permits. One file per runtime."""
