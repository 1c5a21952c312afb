"""The command line. It parses the arguments, talks to the terminal, and prints the reply."""
