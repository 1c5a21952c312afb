"""Learning by itself: the user's own model judges what is new, and code verifies and applies it."""
