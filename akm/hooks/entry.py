"""`akm hook start|prompt --runtime NAME --vault DIR [--project NAME] [--shared]`.

A hook never gets in the user's way. On any fault it prints nothing, leaves a trace for audit, and
exits with 0: most runtimes take 2 as an order to drop the prompt.
"""

import json
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from akm.config import state_folder
from akm.hooks.caller import HookCaller
from akm.hooks.events import Event
from akm.recall.correction import correction_in
from akm.recall.recall import LIMIT, recall, text_for
from akm.vault.cache.memos import Memos

if TYPE_CHECKING:
    from akm.hooks.start import Upgrade


def run(arguments: list[str], upgrade: "Upgrade") -> int:
    options = dict(zip(arguments, [*arguments[1:], ""], strict=True))  # each word, with the next
    try:
        if reply := _answer(arguments[0], options, upgrade):
            print(reply)
    except Exception as error:
        leave_trace(options.get("--runtime", ""), error)
    return 0


def trace_file() -> Path:
    return state_folder() / "hook-failure.json"


def _answer(name: str, options: dict[str, str], upgrade: "Upgrade") -> str:
    event = Event.of(options["--runtime"], b"" if sys.stdin.isatty() else sys.stdin.buffer.read())
    root = Path(options["--vault"])
    session = event.text("session")
    cwd = Path(event.text("cwd") or Path.cwd()).resolve()
    caller = HookCaller(options, cwd, session)
    texts = []
    if name == "start" or event.get("first_turn") is True:
        from akm.hooks.start import start_session

        resumed = event.get("resumed") in (True, "resume")
        texts.append(start_session(caller, upgrade, anew=not resumed))
        trace_file().unlink(missing_ok=True)
    if name == "prompt" and (memos := Memos.as_they_are(root)):
        memos = memos.heard_by(caller.listener(memos))
        texts += _for_the_prompt(event, caller, memos)
    elif not root.is_dir():
        raise FileNotFoundError(f"there is no vault at {root}")
    return event.reply(text) if (text := "\n".join(filter(None, texts))) else ""


def _for_the_prompt(event: Event, caller: HookCaller, memos: Memos) -> list[str]:
    prompt = event.text("prompt")
    line = ""
    # In a group chat the words are not the user's, and a scheduled prompt is nobody's.
    is_the_users = not memos.listener.in_group and not event.get("unattended")
    if is_the_users and (correction := correction_in(prompt)):
        from akm.hooks.catch import catch

        line = catch(caller, memos, correction)
    found = recall(memos, caller.root, prompt, session=caller.session or None)
    return [text_for(found, LIMIT - len(line) - 1), line]


def leave_trace(runtime: str, error: Exception) -> None:
    """With no word of the prompt. A cache that is busy is no fault."""
    if getattr(error, "sqlite_errorname", "") != "SQLITE_BUSY":
        problem = f"{type(error).__name__}: {error}"[:300]
        with suppress(OSError):
            trace_file().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            trace_file().write_text(
                json.dumps({"runtime": runtime, "time": time.time(), "problem": problem})
            )
