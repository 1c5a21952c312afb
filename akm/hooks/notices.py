"""The one line in which akm tells the user what it did. Its texts are from memos, which hold no secret."""

_LONGEST_QUOTE = 80


def notes_in(given: str) -> list[str]:
    """Lists the notes in a text that recall has worded for the agent."""
    return [line.removeprefix("- ") for line in given.split("\n") if line.startswith("- ")]


def recalled(notes: list[str]) -> str:
    """Quotes the first of the notes that the agent was given, and counts the others."""
    if not notes:
        return ""
    notice = f"akm recalled: {_short(notes[0])}"
    if len(notes) > 1:
        notice += f" (and {len(notes) - 1} more)"
    return notice


def saved(text: str, change: str) -> str:
    """Says what an agent has saved, and how the user takes it back."""
    return f"akm saved: {_short(text)} (to take it back: akm undo {change})"


def blocked(text: str) -> str:
    """Says that a guard has refused a call. `text` is empty if the session may not hear the note."""
    if not text:
        return "akm blocked this call, by a guard of yours."
    return f"akm blocked this call: {_short(text)}"


def _short(text: str) -> str:
    """Makes one short line of a text, with nothing in it that a terminal would act on."""
    line = "".join(filter(str.isprintable, " ".join(text.split())))
    if len(line) <= _LONGEST_QUOTE:
        return line
    return line[: _LONGEST_QUOTE - 1].rstrip() + "…"
