"""What happens in a session, in the same form for every runtime's transcripts."""

from typing import NamedTuple


class Prompt(NamedTuple):
    """A message in the user's role. The runtime may have written some or all of it."""

    text: str


class Reply(NamedTuple):
    """What the agent says to the person."""

    text: str


class ShellCall(NamedTuple):
    """A command that the agent starts and waits for."""

    call_id: str
    command: str


class ShellResult(NamedTuple):
    """How a call has ended. One that belongs to no `ShellCall` is another tool's, and is ignored."""

    call_id: str
    status: int
    output: str


Content = Prompt | Reply | ShellCall | ShellResult


class Step(NamedTuple):
    """One thing that happened, with when and where."""

    content: Content
    time: float
    session: str
    cwd: str
