"""Reading a file or stdin that the caller named, which may be of any size."""

from typing import BinaryIO

from akm.errors import RefusedError
from akm.text.decoding import MAX_BYTES

_BYTES_PER_CHARACTER = 2  # a file in UTF-16 is twice as large as the text that akm would keep


def read_input(stream: BinaryIO, name: str, limit: int = MAX_BYTES) -> bytes:
    """Reads a stream to its end, or refuses it as soon as its text must be over `limit` bytes."""
    most = _BYTES_PER_CHARACTER * limit
    content = stream.read(most + 1)
    if len(content) > most:
        raise RefusedError("too-large", f"{name} is larger than {limit >> 20} MB. Split it.")
    return content
