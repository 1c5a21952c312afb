"""Text, with no knowledge of vaults or runtimes."""
