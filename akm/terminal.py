"""How a command talks to the person who runs it."""

from typing import BinaryIO


class Terminal:
    """A terminal at which nobody sits, as in MCP and the library. `cli/` has the real one."""

    @property
    def interactive(self) -> bool:
        """Whether a person is there to answer. Check this before you ask anything."""
        return False

    def say(self, message: str) -> None:
        """Shows a message at once, on stderr, apart from the reply."""

    def confirm(self, question: str, *, default: bool = False) -> bool:
        """Asks a question that takes yes or no."""
        return False

    def confirm_change(self, questions: list[str], diff: str) -> bool:
        """Shows a planned change with the reasons for asking, and asks whether to make it."""
        return False

    def read_key(self) -> str:
        """Waits for one key, and returns it in lower case. It is empty at the end of the input."""
        return ""

    def stdin(self) -> BinaryIO | None:
        """Returns the stream that was piped in, or None where a call has no stdin of its own."""
        return None
