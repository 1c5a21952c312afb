"""Estimating what a text costs a model, with no tokenizer."""

import math

_ASCII_PER_TOKEN = 4


def estimate_tokens(text: str) -> int:
    """Estimates a text's tokens: one for four ASCII characters, and one for each other character."""
    ascii_characters = len(text.encode("ascii", "ignore"))
    other_characters = len(text) - ascii_characters
    return math.ceil(ascii_characters / _ASCII_PER_TOKEN) + other_characters
