"""Reading what a runtime has compressed with Zstandard."""

import sys


def decompressed(data: bytes) -> bytes:
    """Returns the bytes that were compressed. Raises `OSError` if they are damaged."""
    # Few commands get here, so the others do not load the library.
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    try:
        return zstd.decompress(data)
    except zstd.ZstdError as error:
        raise OSError(str(error)) from error
