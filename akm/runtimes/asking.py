"""Putting untrusted text to the user's own runtime: with no tools, in an empty folder."""

import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from akm.errors import AkmError
from akm.runtimes.runtime import Runtime
from akm.runtimes.sessions import Answer, Call, Session
from akm.secrets import mask
from akm.text.decoding import printable

TIMEOUT_SECONDS = 300
BYTES_ON_STDIN = 400_000
_BYTES_IN_AN_ARGUMENT = 120_000
_BYTES_IN_AN_ARGUMENT_ON_WINDOWS = 30_000


@dataclass(frozen=True)
class Asking:
    """A runtime that can be asked, with the call that turns its tools off."""

    runtime: Runtime
    call: Call

    @property
    def prompt_bytes(self) -> int:
        """Returns the size of the longest prompt that one call can carry."""
        if self.call.reads_stdin:
            return BYTES_ON_STDIN
        if sys.platform == "win32":
            return _BYTES_IN_AN_ARGUMENT_ON_WINDOWS
        return _BYTES_IN_AN_ARGUMENT


def ask(asking: Asking, prompt: str) -> Answer:
    """Puts one prompt to a runtime, in an empty folder, and returns its answer."""
    launcher = asking.runtime.launcher
    with tempfile.TemporaryDirectory() as folder:
        session = Session("asking", prompt, Path(folder), Path(folder))
        ran = launcher.prepare(session).run(TIMEOUT_SECONDS)
        answer = launcher.answer(ran, session)
    if answer.failure:
        title = asking.runtime.title
        raise AkmError("ask-failed", f"{title} gave no answer: {mask(answer.failure)}")
    return replace(answer, text=printable(answer.text))
