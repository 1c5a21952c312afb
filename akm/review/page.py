"""`akm graph --html`: one page that needs no network."""

from collections import defaultdict
from datetime import date
from pathlib import Path

import networkx as nx

from akm.changes.reports import write_report
from akm.recall.brief import brief
from akm.secrets import mask
from akm.text import gist
from akm.vault.audience import ANY_AGENT
from akm.vault.cache.memo_store import fresh_memos
from akm.vault.cache.memos import Memo, Memos
from akm.vault.cache.usage import Usage
from akm.vault.layers import NOTE_FOLDERS
from akm.vault.naming import project_key
from akm.vault.note import Note
from akm.vault.vault import Vault


def write_page(
    path: Path, vault: Vault, graph: "nx.DiGraph[str]", runtimes: list[tuple[str, bool]]
) -> str:
    """`runtimes` are those with an adapter, each with whether it loads."""
    memos, uses = fresh_memos(vault), Usage(vault.root).counts()
    by_note = defaultdict[str, list[Memo]](list)
    for memo in memos.all():
        by_note[memo.path].append(memo)
    number = {name: index for index, name in enumerate(graph)}
    notes = [
        _described(vault.read_listed(name).masked, by_note[name], uses)
        | {"to": [number[n] for n in graph[name]]}
        for name in graph
    ]
    projects = sorted({memo.project for own in by_note.values() for memo in own} | {""})
    data = {
        "root": vault.root.as_posix(),
        "today": date.today().isoformat(),
        "folders": NOTE_FOLDERS,
        "notes": notes,
        "runtimes": runtimes,
        "briefs": [[name, mask(_brief_in(name, vault, memos))] for name in projects],
    }
    return write_report(
        path, "review/graph.html", name=vault.root.name, data=data, links=graph.number_of_edges()
    )


def _brief_in(project: str, vault: Vault, memos: Memos) -> str:
    listener = ANY_AGENT if vault.listener.is_user else vault.listener
    return brief(
        vault, listener.working_on((project,) if project else ()), memos=memos
    ).briefing.text


def _described(note: Note, memos: list[Memo], uses: dict[str, int]) -> dict[str, object]:
    """Without what is empty, which is half of a large page."""
    entries = [memo for memo in memos if memo.line]
    days = [
        note.get("date modified")[:10] or note.get("date created")[:10],
        *(memo.date for memo in memos),
    ]
    values = {
        "path": note.path,
        "title": gist.shorten(gist.plain(note.title), 120),
        "about": gist.shorten(note.description, 200),
        "project": project_key(note.project),
        "by": sorted({memo.by for memo in memos} - {""}),
        "date": max(days),
        "uses": sum(
            uses.get(address, 0) for address in {note.path, *(memo.address for memo in memos)}
        ),
        "entries": [
            [gist.shorten(memo.text, 200), uses.get(memo.address, 0), memo.by] for memo in entries
        ],
    }
    return {key: value for key, value in values.items() if value}
