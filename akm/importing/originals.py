"""What becomes of the originals: they stay, give way to pointers, or move to the sources."""

from datetime import date, timedelta

from akm.adapters.ledger import Ledger
from akm.adapters.session_start import SessionStart
from akm.adapters.stubs import leave_stub
from akm.changes.files import Files
from akm.importing.entries import Entry
from akm.importing.memory import MemoryImport
from akm.importing.naming import gist_of
from akm.importing.plan import SessionAccount
from akm.importing.standing import of_memory
from akm.recall.brief import brief
from akm.routing.decide import settled
from akm.routing.filing import Filing
from akm.routing.header import incoming_note
from akm.routing.kinds import Kind
from akm.routing.request import Request
from akm.secrets import find_secrets
from akm.text import markdown
from akm.text.decoding import printable
from akm.text.safety import is_safety_rule
from akm.text.similarity import essence
from akm.vault.audience import ANY_AGENT, Listener

_WORTH_A_STUB = 160  # characters
_LOG_AGE = timedelta(days=14)


def settle_originals(job: MemoryImport, *, leave_pointers: bool) -> None:
    """Replace what may give way to a stub, and give an account of how sessions start afterwards."""
    changes, ledger = job.edit.changes, Ledger.load(job.edit.changes)
    start, imported, kept = (
        SessionStart(job.edit, ledger),
        set(job.record.imported),
        set(job.record.kept),
    )
    for entry, line in reversed(job.lines.items()):  # from the end, so that line numbers hold
        if (
            not leave_pointers
            or entry.key not in imported
            or entry.key in kept
            or _stays(entry, changes)
        ):
            continue
        holder = None if entry in job.disputed else job.holder_of(entry)
        if holder is None or essence(entry.text) not in essence(job.edit.note(holder.path).body):
            continue
        if not start.allows_stub(entry.runtime, entry.file, entry.text, holder):
            line.reason = "it stays native too: this runtime's sessions would not start with it"
            continue
        if (
            entry.file.cap
            and len(entry.text) < _WORTH_A_STUB
            and not start.delivers(entry.runtime, entry.file, entry.text)
        ):
            line.reason = "it stays native too: a stub would be no shorter, and would say less"
            continue
        titled = markdown.HEADING.match(entry.text) is not None and "\n" in entry.text
        span, summary = (
            (entry.passage.line + titled, entry.passage.last_line),
            entry.description or gist_of(entry.text),
        )
        line.replaced = leave_stub(
            changes, ledger, entry.runtime, entry.file, span, holder, summary
        )
    ledger.save(changes)
    if not job.choices.staging:
        _account(job, start)


def _account(job: MemoryImport, start: SessionStart) -> None:
    before, after = brief(job.edit.vault, ANY_AGENT), start.brief(ANY_AGENT)
    for runtime in {entry.runtime.label: entry.runtime for entry in job.lines}.values():
        own = [
            e
            for e in job.lines
            if e.runtime == runtime and e.file.about == "user" and not e.never_imported()
        ]
        native = [entry for entry in own if not job.lines[entry].replaced]
        delivered = [entry for entry in own if start.delivers(runtime, entry.file, entry.text)]
        job.plan.sessions.append(
            SessionAccount(runtime.label, len(own), len({*native, *delivered}), len(delivered))
        )
    job.plan.brief_before, job.plan.brief_after = before.briefing.text, after.briefing.text
    given = {memo.text for memo in after.given}
    job.plan.displaced = [
        m.text for m in before.given if m.kind in ("preference", "rule") and m.text not in given
    ]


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
                standing=of_memory(Listener(entry.runtime.label))._replace(origin="outside"),
            )
            decision = settled(Kind("source"), text, "it is a daily log")
            Filing(edit, request, incoming_note(text), decision, always_new=True).file()
            edit.changes.delete(path)


def _stays(entry: Entry, files: Files) -> bool:
    """A safety rule must stay in front of the agent, and so must a page that it is told to work from."""
    file, parts = entry.file, entry.runtime.instructions(None, files)
    is_worked_from = not file.cap and any(
        file.path.name in part.written for part in parts if part.path != file.path
    )
    return (
        not file.writable
        or file.form == "log"
        or is_safety_rule(entry.text)
        or is_worked_from
        or "- [ ] " in entry.text
    )
