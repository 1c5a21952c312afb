"""What becomes of the originals: they stay, give way to pointers, or move to the sources."""

from datetime import date, timedelta

from akm.adapters.ledger import Ledger
from akm.adapters.stubs import leave_stub
from akm.importing.entries import Entry
from akm.importing.memory import MemoryImport
from akm.routing.decide import settled
from akm.routing.filing import Filing
from akm.routing.header import incoming_note
from akm.routing.kinds import Kind
from akm.routing.request import Request
from akm.text import gist, markdown
from akm.text.decoding import printable
from akm.text.safety import is_safety_rule
from akm.text.secrets import find_secrets
from akm.text.similarity import essence

_LOG_AGE = timedelta(days=14)


def settle_originals(job: MemoryImport, *, leave_pointers: bool) -> None:
    """Note what stays on purpose, so that audit takes it for no copy, and replace the rest."""
    changes, ledger = job.edit.changes, Ledger.load(job.edit.changes)
    imported, kept = set(job.record.imported), set(job.record.kept)
    for entry, line in reversed(job.lines.items()):  # from the end, so that line numbers hold
        if entry.key not in imported or entry.key in kept:
            continue
        if _stays(entry) or entry in job.disputed:
            job.record.kept.append(entry.key)
        elif leave_pointers and (holder := job.holder_of(entry)):
            if essence(entry.text) in essence(job.edit.note(holder.path).body):
                titled = markdown.HEADING.match(entry.text) is not None and "\n" in entry.text
                span = entry.passage.line + titled, entry.passage.last_line
                summary = entry.description or gist.description(entry.text)
                line.replaced = leave_stub(
                    changes, ledger, entry.runtime, entry.file, span, holder, summary
                )
            job.record.kept += [] if line.replaced else [entry.key]
    ledger.save(changes)


def archive_logs(job: MemoryImport) -> None:
    """Whole, as sources. A log with a secret or a damaged byte in it stays where it is."""
    edit, cutoff = job.edit, (date.today() - _LOG_AGE).isoformat()
    logs = {
        entry.file.path: entry
        for entry in job.lines
        if entry.file.form == "log" and entry.file.writable
    }
    for path, entry in logs.items():
        text, day = edit.changes.text(path), path.name[:10]
        if (
            day[:4].isdigit()
            and day < cutoff
            and printable(text) == text
            and not find_secrets(text)
        ):
            request = Request(
                text,
                title=f"{path.stem} {entry.runtime.name} log",
                origins=(entry.origin.rpartition(":")[0],),
            )
            decision = settled(Kind("source"), text, "it is a daily log")
            Filing(edit, request, incoming_note(text), decision, always_new=True).file()
            edit.changes.delete(path)


def _stays(entry: Entry) -> bool:
    """A rule on approval, deletion or secrets must stay in front of the agent."""
    return not entry.file.writable or entry.file.form == "log" or is_safety_rule(entry.text)
