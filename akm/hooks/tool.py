"""`akm hook tool --runtime NAME --vault DIR --guards FILE --reply FORM`: before each tool call.

Nearly every call meets no guard, and is let through with only `json` imported. On any fault of akm's
own, so is every other call.
"""

from __future__ import annotations

import json
import os
import sys

from akm.guards.matching import guards_met

TYPE_CHECKING = False  # importing `typing` is too slow here
if TYPE_CHECKING:
    from akm.store.records import Guard
    from akm.vault.cache.usage import Usage

_PATH_KEYS = ("file_path", "path", "notebook_path", "absolute_path", "dir_path")
_PATCH = "*** Begin Patch"
_PATCHED = ("*** Add File", "*** Update File", "*** Delete File", "*** Move to")
_BLOCKED = "Refused by a guard that the user set in akm. Do not try another way; tell the user. "
_SAYS = "Their note says: "
_WITHHELD = "Their note on it is not for this session."
_REMINDERS = 3
_REMINDED = "akm: the user has a note on this call. It says: "


def run(arguments: list[str]) -> int:
    options = dict(zip(arguments, [*arguments[1:], ""], strict=True))  # each word, with the next
    try:
        if reply := _answer(options):
            print(json.dumps(reply))
    except Exception as error:
        from akm.hooks.entry import leave_trace

        leave_trace(options.get("--runtime", ""), error)
    return 0


def _answer(options: dict[str, str]) -> dict[str, object] | None:
    event = json.loads(sys.stdin.buffer.read())
    if not os.path.exists(options["--guards"]):
        return None
    with open(options["--guards"], "rb") as file:
        guards = json.load(file)["guards"]
    cwd, form = event.get("cwd") or os.getcwd(), options["--reply"]
    session = str(event.get("session_id") or "")
    met = guards_met(
        guards, *_touched(event.get("tool_input")), cwd, lambda folder: _projects(options, folder)
    )
    if met and met[0]["effect"] == "block":
        told = _quotable(met[:1], options, cwd, session)
        reason = _BLOCKED + (_SAYS + _said(told[0]) if told else _WITHHELD)
        _usage(options).count([met[0]["note"]])
        if form != "permission":
            return {"decision": form, "reason": reason}
        return _specific(permissionDecision="deny", permissionDecisionReason=reason)
    if met and form == "permission":
        told = _quotable(met, options, cwd, session)[:_REMINDERS]
        if new := _not_had(options, session, told):
            return _specific(additionalContext=_REMINDED + "\n".join(new))
    return None


def _touched(given: object) -> tuple[str, list[str]]:
    """The shell command and the files that a tool's input names. A patch names them in its text."""
    values = given if isinstance(given, dict) else {"input": given}
    paths = [value for key in _PATH_KEYS if isinstance(value := values.get(key), str)]
    patches = [text for text in values.values() if isinstance(text, str) and _PATCH in text]
    paths += [
        line.partition(": ")[2]
        for text in patches
        for line in text.split("\n")
        if line.startswith(_PATCHED)
    ]
    if any(text.lstrip().startswith(_PATCH) for text in patches):
        return "", paths
    command = values.get("command") or values.get("cmd") or ""
    if isinstance(command, list):
        import shlex

        command = shlex.join(map(str, command))
    return str(command), paths


def _said(guard: Guard) -> str:
    return f"{guard['text']} (all of it: `akm agent show '{guard['note']}'`)"


def _specific(**values: str) -> dict[str, object]:
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **values}}


def _projects(options: dict[str, str], cwd: str) -> list[str]:
    from pathlib import Path

    from akm.hooks.caller import HookCaller
    from akm.vault.cache.memos import Memos
    from akm.vault.naming import project_key

    caller = HookCaller(options, Path(cwd).resolve(), "")
    return list(map(project_key, caller.projects(caller.cwd, Memos.as_they_are(caller.root))))


def _quotable(met: list[Guard], options: dict[str, str], cwd: str, session: str) -> list[Guard]:
    """The guards whose notes this session may hear. A fault here must not let the call through."""
    from pathlib import Path

    from akm.guards.reasons import may_quote
    from akm.hooks.caller import HookCaller
    from akm.vault.cache.memos import Memos

    caller = HookCaller(options, Path(cwd).resolve(), session)
    try:
        memos = Memos.as_they_are(caller.root)
        listener = caller.listener(memos)
        return [guard for guard in met if may_quote(guard, listener, memos)]
    except Exception:
        return []


def _usage(options: dict[str, str]) -> Usage:
    from pathlib import Path

    from akm.vault.cache.usage import Usage

    return Usage(Path(options["--vault"]))


def _not_had(options: dict[str, str], session: str, met: list[Guard]) -> list[str]:
    """A reminder comes once in a session."""
    usage = _usage(options)
    had = usage.had(session) if session else set()
    new = {f"guard {guard['note']}": guard for guard in met if f"guard {guard['note']}" not in had}
    usage.note_given(session, [*new, *(guard["note"] for guard in new.values())])
    usage.count(guard["note"] for guard in new.values())
    return list(map(_said, new.values()))
