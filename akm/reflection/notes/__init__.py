"""Judging the notes of the vault: what each lacks, and which replaces which."""
