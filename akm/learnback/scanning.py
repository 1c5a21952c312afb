"""`akm corrections scan`: finding corrections in the runtimes' transcripts, from where it last stopped."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any

from akm.adapters.ledger import Ledger
from akm.adapters.status import Target
from akm.changes.files import DISK
from akm.findings import Finding, report
from akm.progress import track
from akm.recall.brief import brief
from akm.recall.lasting_phrases import correction_in
from akm.recall.recall import OPENING
from akm.recall.repeats import mark_repeat, rule_for
from akm.recall.sayings import Sayings
from akm.runtimes.runtime import Runtime
from akm.runtimes.transcripts import Cursor, Transcripts, Turn, UnknownFormatError
from akm.store import records
from akm.vault.audience import ANY_AGENT
from akm.vault.cache.memo_store import fresh_memos
from akm.vault.cache.memos import Memo
from akm.vault.cache.usage import Usage
from akm.vault.naming import project_key
from akm.vault.projects import projects_at
from akm.vault.vault import Vault

DAYS = 90
# What akm itself gave a session: a block, a brief, what was recalled, or a hook's one line.
_INJECTED = re.compile(
    rf"(?sm)<!-- akm:begin.*?(?:<!-- akm:end|\Z)|^akm vault: .*?(?:`akm agent show NOTE`\.|\Z)"
    rf"|{re.escape(OPENING)}(?:\n- [^\n]*)*|^akm: [^\n]*|<([\w-]{{1,40}})>.*?</\1>"
)


def scan(vault: Vault, runtimes: list[Runtime], days: int = DAYS) -> list[Finding]:
    """Returns what could not be read."""
    since = time.time() - days * 86400
    stored = records.scan_progress(vault.root)
    progress: dict[str, Any] = {"since": {}, "cursors": {}, **stored.read()}
    reader, ledger, findings = _Reader(vault), Ledger.load(DISK), list[Finding]()
    for runtime in runtimes:
        record, label = Target(runtime).recorded(ledger), runtime.label
        if runtime.transcripts is None or (record and record.shared):
            reason = (
                "others write in its chats"
                if runtime.transcripts
                else "akm cannot read its transcripts"
            )
            findings.append(report("not_checked", reason, runtime=label))
            continue
        cursors, unread = progress["cursors"], []
        goes_further_back = since < progress["since"].get(label, since)
        for path in track(runtime.transcripts.files(), f"Reading {runtime.title}'s transcripts"):
            cursor = Cursor() if goes_further_back else Cursor(**cursors.get(str(path), {}))
            try:
                for turn in _turns(runtime.transcripts, path, cursor, since):
                    reader.hear(turn, runtime.name)
                cursors[str(path)] = asdict(cursor)
            except (UnknownFormatError, OSError):
                unread.append(path)
        progress["since"][label] = min(since, progress["since"].get(label, since))
        if unread:
            message = f"{len(unread)} of its transcripts cannot be read, or have a format that akm does not know"
            findings.append(report("not_checked", message, unread[0], runtime=label))
    progress["cursors"] = {
        name: cursor for name, cursor in progress["cursors"].items() if Path(name).exists()
    }
    stored.write({"since": progress["since"], "cursors": progress["cursors"]})
    return findings


def _turns(transcripts: Transcripts, path: Path, cursor: Cursor, since: float) -> Iterator[Turn]:
    if (
        path.suffix != ".jsonl" or path.stat().st_mtime >= since
    ):  # a database's changes may wait beside it
        yield from (turn for turn in transcripts.turns(path, cursor) if turn.time >= since)


class _Reader:
    def __init__(self, vault: Vault) -> None:
        self._vault, self._memos, self._sayings = vault, fresh_memos(vault), Sayings(vault.root)
        self._project_at = cache(
            lambda cwd: project_key(
                next(iter(projects_at(Path(cwd), vault.root, lambda: self._memos)), "")
            )
        )

        def in_brief(project: str) -> set[Memo]:
            listener = ANY_AGENT.working_on((project,) if project else ())
            return set(brief(vault, listener, memos=self._memos).given)

        self._in_brief = cache(in_brief)

    def hear(self, turn: Turn, runtime: str) -> None:
        if not (correction := correction_in(_INJECTED.sub("", turn.text[:100_000]))):
            return
        project = ""
        with suppress(OSError, ValueError):
            project = self._project_at(turn.cwd) if turn.cwd else ""
        saying = self._sayings.get(correction, runtime, turn.session, project)
        if turn.time in saying.read:
            return
        saying.read.append(turn.time)
        memo = None if saying.heard else rule_for(self._memos, correction, project)
        if (
            memo and memo.date < date.fromtimestamp(turn.time).isoformat()
        ):  # else this may be where it came from
            had = Usage(self._vault.root).had(turn.session)
            was_given = (
                memo.identity in had
                if had
                else memo.identity in {m.identity for m in self._in_brief(project)}
            )
            mark_repeat(saying, memo, self._memos, self._vault.root, was_given=was_given)
        self._sayings.save(saying)
