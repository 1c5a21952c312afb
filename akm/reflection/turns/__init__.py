"""Learning from what the user has typed. All that is filed rests on a quote."""
