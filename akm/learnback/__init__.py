"""Learn Back: failure notes, and the change to their cause that closes them."""
