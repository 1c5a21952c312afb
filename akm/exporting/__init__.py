"""Writing the vault out in other formats."""
