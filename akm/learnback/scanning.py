"""`akm corrections scan`: finding explicit phrases in the runtimes' transcripts, from where it last stopped."""

import time
from collections.abc import Iterator
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import cast

from akm.adapters.ledger import Ledger
from akm.adapters.status import Target
from akm.changes.files import DISK
from akm.findings import Finding, report
from akm.progress import track
from akm.recall.lasting_phrases import correction_in
from akm.recall.sayings import Sayings
from akm.runtimes.runtime import Runtime
from akm.runtimes.transcripts import Cursor, Transcripts, Turn, UnknownFormatError
from akm.store import records
from akm.store.records import TranscriptCursor
from akm.vault.cache.memo_store import fresh_memos
from akm.vault.naming import project_key
from akm.vault.projects import projects_at
from akm.vault.vault import Vault

DAYS = 90

_SECONDS_IN_A_DAY = 24 * 60 * 60


def scan(vault: Vault, runtimes: list[Runtime], days: int = DAYS) -> list[Finding]:
    """Stores the corrections in these runtimes' recent transcripts, and reports what it cannot read."""
    since = time.time() - days * _SECONDS_IN_A_DAY
    scanner = _Scanner(vault, since)
    ledger = Ledger.load(DISK)
    findings = []
    for runtime in runtimes:
        installation = Target(runtime).recorded(ledger)
        if runtime.transcripts is None:
            reason = "akm cannot read its transcripts"
            findings.append(report("not_checked", reason, runtime=runtime.label))
        elif installation and installation.shared:
            findings.append(
                report("not_checked", "others write in its chats", runtime=runtime.label)
            )
        else:
            findings += scanner.read(runtime, runtime.transcripts)
    scanner.save_progress()
    return findings


class _Scanner:
    """Reads transcripts from where the last scan stopped, back to the time `since`."""

    def __init__(self, vault: Vault, since: float) -> None:
        self._since = since
        self._collector = _Collector(vault)
        self._record = records.scan_progress(vault.root)
        progress = self._record.read()
        self._read_back_to = progress.get("since", {})
        self._cursors = progress.get("cursors", {})

    def read(self, runtime: Runtime, transcripts: Transcripts) -> list[Finding]:
        """Reads one runtime's transcripts. Returns a finding if some of them cannot be read."""
        read_back_to = self._read_back_to.get(runtime.label, self._since)
        goes_further_back = self._since < read_back_to
        unread = []
        for path in track(transcripts.files(), f"Reading {runtime.title}'s transcripts"):
            cursor = Cursor()
            if not goes_further_back:
                cursor = Cursor(**self._cursors.get(str(path), {}))
            try:
                for turn in self._new_turns(transcripts, path, cursor):
                    self._collector.take(turn, runtime.name)
                self._cursors[str(path)] = cast(TranscriptCursor, asdict(cursor))
            except (UnknownFormatError, OSError):
                unread.append(path)
        self._read_back_to[runtime.label] = min(self._since, read_back_to)
        if not unread:
            return []
        message = (
            f"{len(unread)} of its transcripts cannot be read, "
            "or have a format that akm does not know"
        )
        return [report("not_checked", message, unread[0], runtime=runtime.label)]

    def save_progress(self) -> None:
        """Stores how far each transcript was read, and forgets those that are gone."""
        cursors = {name: each for name, each in self._cursors.items() if Path(name).exists()}
        self._record.write({"since": self._read_back_to, "cursors": cursors})

    def _new_turns(self, transcripts: Transcripts, path: Path, cursor: Cursor) -> Iterator[Turn]:
        """Yields the recent turns of one transcript that lie past its cursor."""
        # A database may look old while its changes wait in a file beside it.
        if path.suffix == ".jsonl" and path.stat().st_mtime < self._since:
            return
        for turn in transcripts.turns(path, cursor):
            if turn.time >= self._since:
                yield turn


class _Collector:
    """Stores the corrections that turns hold."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._memos = fresh_memos(vault)
        self._sayings = Sayings(vault.root)
        self._project_at = cache(self._find_project)

    def take(self, turn: Turn, runtime: str) -> None:
        """Stores the correction in a turn, if it has one that was not counted before."""
        correction = correction_in(turn.text)
        if not correction:
            return
        project = self._project_at(turn.cwd)
        saying = self._sayings.get(correction, runtime, turn.session, project)
        if turn.time in saying.read:
            return
        saying.read.append(turn.time)
        self._sayings.save(saying)

    def _find_project(self, cwd: str) -> str:
        """Returns the key of the project in a folder. It is empty if there is none, or no folder."""
        if not cwd:
            return ""
        try:
            projects = projects_at(Path(cwd), self._vault.root, lambda: self._memos)
        except (OSError, ValueError):
            return ""
        return project_key(next(iter(projects), ""))
