"""The one exception that akm raises on purpose."""


class AkmError(Exception):
    """A call that cannot go on. `code` is stable; the message names the cause and the remedy."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message


class RefusedError(AkmError):
    """The call was well formed, but what it asks for is not accepted. Exit status 1, not 2."""
