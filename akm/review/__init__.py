"""What waits for the user, and the page that shows the vault."""
