"""A quick look at the transcript of a running session, from its end."""

import mmap


def last_row_with(path: str, text: str) -> bytes:
    """Returns the last line of a file that has this text. It is empty if there is none, or no file."""
    try:
        with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as rows:
            found = rows.rfind(text.encode())
            if found < 0:
                return b""
            rows.seek(rows.rfind(b"\n", 0, found) + 1)
            return rows.readline()
    except (OSError, ValueError):  # an empty file cannot be mapped
        return b""
