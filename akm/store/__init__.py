"""akm's own records. `records` lists them all, and `record` reads and writes one."""
