"""What runtimes call by themselves. This runs on every prompt, and so imports next to nothing."""
