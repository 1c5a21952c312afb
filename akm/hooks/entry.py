"""`akm hook start|prompt --runtime NAME --vault DIR [--project NAME] [--shared]`.

A hook never gets in the user's way. On any fault it prints nothing, leaves a trace for audit, and
exits with 0: most runtimes take 2 as an order to drop the prompt.
"""

import json
import sys
import time
from contextlib import suppress
from pathlib import Path

from akm.config import state_folder
from akm.hooks.events import Event
from akm.recall.correction import correction_in
from akm.recall.recall import LIMIT, recall, text_for
from akm.vault.cache.memos import Memos
from akm.vault.naming import project_key
from akm.vault.projects import project_at


def run(arguments: list[str]) -> int:
    options = dict(zip(arguments, [*arguments[1:], ""], strict=True))  # each word, with the next
    try:
        if reply := _answer(arguments[0], options):
            print(reply)
    except Exception as error:
        leave_trace(options.get("--runtime", ""), error)
    return 0


def trace_file() -> Path:
    return state_folder() / "hook-failure.json"


def _answer(name: str, options: dict[str, str]) -> str:
    event = Event.of(options["--runtime"], b"" if sys.stdin.isatty() else sys.stdin.buffer.read())
    root, shared = Path(options["--vault"]), "--shared" in options
    session, cwd = event.text("session") or None, Path(event.text("cwd") or Path.cwd()).resolve()
    texts = []
    if name == "start" or event.get("first_turn") is True:
        from akm.hooks.start import start_session

        resumed = event.get("resumed") in (True, "resume")
        texts.append(
            start_session(
                root, cwd, session, options.get("--project"), shared=shared, anew=not resumed
            )
        )
        trace_file().unlink(missing_ok=True)
    if name == "prompt" and (memos := Memos.as_they_are(root)):
        project = project_key(
            options.get("--project") or project_at(cwd, root, lambda: memos) or ""
        )
        prompt, line = event.text("prompt"), ""
        # In a group chat the words are not the user's, and a scheduled prompt is nobody's.
        if not shared and not event.get("unattended") and (correction := correction_in(prompt)):
            from akm.hooks.catch import catch

            line = catch(root, memos, correction, options["--runtime"], session or "", project)
        found = recall(memos, root, prompt, project=project, session=session, shared=shared)
        texts += [text_for(found, LIMIT - len(line) - 1), line]
    elif not root.is_dir():
        raise FileNotFoundError(f"there is no vault at {root}")
    return event.reply(text) if (text := "\n".join(filter(None, texts))) else ""


def leave_trace(runtime: str, error: Exception) -> None:
    """With no word of the prompt. A cache that is busy is no fault."""
    if getattr(error, "sqlite_errorname", "") != "SQLITE_BUSY":
        problem = f"{type(error).__name__}: {error}"[:300]
        with suppress(OSError):
            trace_file().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            trace_file().write_text(
                json.dumps({"runtime": runtime, "time": time.time(), "problem": problem})
            )
