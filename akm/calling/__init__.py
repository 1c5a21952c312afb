"""What all commands stand on: how one is declared, who calls it, and what it replies."""
