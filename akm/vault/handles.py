"""Handles: short names, such as `@3fa9c`, that open a note or an item and have none of its words.

A whole handle is a hash of an address. Its first characters do as well, while only one memo has them.
"""

import re
import zlib

SHORTEST = len("@3fa9c")
_HANDLE = r"@[0-9a-f]{5,8}"


def handle_of(address: str) -> str:
    """Makes the whole handle of a note or an item, such as `@3fa9c1d2`."""
    return f"@{zlib.crc32(address.encode(errors='replace')):08x}"


def is_handle(name: str) -> bool:
    """Tells whether a name is spelled as a handle, whole or short."""
    return re.fullmatch(_HANDLE, name) is not None


def shortened(handle: str, others: list[str]) -> str:
    """Gives the shortest start of a handle that none of the other handles has."""
    for length in range(SHORTEST, len(handle)):
        start = handle[:length]
        if not any(other.startswith(start) for other in others if other != handle):
            return start
    return handle
