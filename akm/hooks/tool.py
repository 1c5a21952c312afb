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
    from typing import Any

    from akm.hooks.caller import HookCaller
    from akm.store.records import Guard
    from akm.vault.cache.usage import Usage

_PATH_KEYS = ("file_path", "path", "notebook_path", "absolute_path", "dir_path")
_PATCH = "*** Begin Patch"
_PATCHED = ("*** Add File", "*** Update File", "*** Delete File", "*** Move to")
_BLOCKED = "Refused by a guard that the user set in akm. Do not try another way; tell the user. "
_SAYS = "Their note says: "
_WITHHELD = "Their note on it is not for this session."
_MOST_REMINDERS = 3
_REMINDED = "akm: the user has a note on this call. It says: "


def run(arguments: list[str]) -> int:
    """Answers the call on stdin, and always returns the exit status 0."""
    options = dict(zip(arguments, [*arguments[1:], ""], strict=True))  # each word, with the next
    try:
        event = _read_event(options)
        cwd = event.get("cwd") or os.getcwd()
        session = str(event.get("session_id") or "")
        agent = str(event.get("agent_id") or "")
        reply = _Hook(options, cwd, session, agent).answer(event.get("tool_input"))
        if reply:
            print(json.dumps(reply))
    except Exception as error:
        from akm.hooks.entry import leave_trace

        leave_trace(options.get("--runtime", ""), error)
    return 0


def _read_event(options: dict[str, str]) -> Any:
    """Reads the tool call. With `--reply defined`, the runtime's definition gives its format."""
    content = sys.stdin.buffer.read()
    if options.get("--reply") != "defined":
        return json.loads(content)
    from akm.hooks.events import Event

    return Event.of(options["--runtime"], content).as_usual_tool_event()


class _Hook:
    """One run of the hook. Only a call that meets a guard loads any more of akm."""

    def __init__(self, options: dict[str, str], cwd: str, session: str, agent: str) -> None:
        self._options = options
        self._cwd = cwd
        self._session = session
        self._agent = agent

    def answer(self, tool_input: object) -> dict[str, object] | None:
        """Returns the refusal or the reminder for a call, or None to let it through in silence."""
        if not os.path.exists(self._options["--guards"]):
            return None
        with open(self._options["--guards"], "rb") as file:
            guards = json.load(file)["guards"]
        command, paths = command_and_paths(tool_input)
        met = guards_met(guards, command, paths, self._cwd, self._projects_at)
        if not met:
            return None
        if met[0]["effect"] == "block":
            return self._refusal(met[0])
        return self._reminder(met)

    def _refusal(self, guard: Guard) -> dict[str, object]:
        """Builds the reply that refuses the call, in the form that the runtime reads."""
        from akm.hooks import notices

        reason = _BLOCKED + _WITHHELD
        notice = notices.blocked("")
        if self._quotable([guard]):
            reason = _BLOCKED + _SAYS + _quoted(guard)
            notice = notices.blocked(guard["text"])
        self._usage().count([guard["note"]])
        form = self._options["--reply"]
        reply: dict[str, object] = {"decision": form, "reason": reason}
        if form == "permission":
            reply = _hook_output(permissionDecision="deny", permissionDecisionReason=reason)
        elif form == "defined":
            from akm.hooks.events import Event

            reply = Event.of(self._options["--runtime"], b"").refusal(reason)
        return self._with_notice(reply, notice)

    def _reminder(self, met: list[Guard]) -> dict[str, object] | None:
        """Builds the reply that quotes the guards' notes, each only once to an agent."""
        from akm.hooks import notices

        if self._options["--reply"] != "permission":
            return None
        usage = self._usage()
        agent_key = self._caller().agent_key
        had = set()
        if agent_key:
            had = usage.had(agent_key)
        told = {f"guard {guard['note']}": guard for guard in self._quotable(met)[:_MOST_REMINDERS]}
        new = {key: guard for key, guard in told.items() if key not in had}
        if not new:
            return None
        notes = [guard["note"] for guard in new.values()]
        usage.note_given(agent_key, [*new, *notes])
        usage.count(notes)
        reply = _hook_output(additionalContext=_REMINDED + "\n".join(map(_quoted, new.values())))
        return self._with_notice(reply, notices.recalled([guard["text"] for guard in new.values()]))

    def _with_notice(self, reply: dict[str, object], notice: str) -> dict[str, object]:
        """Adds a line for the user to a reply, unless a group chat is reading along."""
        from contextlib import suppress

        from akm.hooks.events import Event

        with suppress(Exception):  # a fault must not let a blocked call through
            if not self._caller().listener(None).in_group:
                Event.of(self._options["--runtime"], b"").add_notice(reply, notice)
        return reply

    def _projects_at(self, folder: str) -> list[str]:
        """Lists the keys of the projects that a folder belongs to."""
        from pathlib import Path

        from akm.vault.cache.memos import Memos
        from akm.vault.naming import project_key

        caller = self._caller()
        projects = caller.projects(Path(folder).resolve(), Memos.as_they_are(caller.root))
        return [project_key(project) for project in projects]

    def _quotable(self, guards: list[Guard]) -> list[Guard]:
        """Picks the guards whose notes this session may hear. After a fault, that is none."""
        from akm.guards.reasons import may_quote, path_of
        from akm.recall.changed_notes import left_stale
        from akm.vault.cache.memos import Memos

        try:
            caller = self._caller()
            memos = Memos.as_they_are(caller.root)
            listener = caller.listener(memos)
            if memos:
                paths = {path for path in map(path_of, guards) if (caller.root / path).exists()}
                stale = left_stale(memos, caller.root, paths)
                guards = [guard for guard in guards if path_of(guard) not in stale]
            return [guard for guard in guards if may_quote(guard, listener, memos)]
        except Exception:  # it must not let a blocked call through
            return []

    def _caller(self) -> HookCaller:
        """Describes the session that called this hook: its options, working folder and id."""
        from pathlib import Path

        from akm.hooks.caller import HookCaller

        return HookCaller(self._options, Path(self._cwd).resolve(), self._session, self._agent)

    def _usage(self) -> Usage:
        """Opens the vault's record of how often memos are used, and what each session has had."""
        from pathlib import Path

        from akm.vault.cache.usage import Usage

        return Usage(Path(self._options["--vault"]))


def command_and_paths(tool_input: object) -> tuple[str, list[str]]:
    """Finds the shell command and the files in a tool's input. A patch names files in its text."""
    values = _as_arguments(tool_input)
    paths = [path for path in map(values.get, _PATH_KEYS) if isinstance(path, str)]
    patches = [text for text in values.values() if isinstance(text, str) and _PATCH in text]
    for line in "\n".join(patches).split("\n"):
        if line.startswith(_PATCHED):
            paths.append(line.partition(": ")[2])
    if any(text.lstrip().startswith(_PATCH) for text in patches):
        return "", paths
    command = values.get("command") or values.get("cmd") or ""
    if isinstance(command, list):
        import shlex

        command = shlex.join(map(str, command))
    return str(command), paths


def _as_arguments(tool_input: object) -> dict[str, object]:
    """Reads a tool's input by name. Some runtimes send the JSON as a text, or only a command."""
    if isinstance(tool_input, str):
        try:
            decoded = json.loads(tool_input)
        except ValueError:
            decoded = None
        if isinstance(decoded, dict):
            return decoded
    if isinstance(tool_input, dict):
        return tool_input
    return {"command": tool_input}


def _quoted(guard: Guard) -> str:
    """Returns a guard's text, followed by the command that shows its whole note."""
    return f"{guard['text']} (all of it: `akm agent show '{guard['note']}'`)"


def _hook_output(**values: str) -> dict[str, object]:
    """Wraps values in the JSON object that a runtime expects from a `PreToolUse` hook."""
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **values}}
