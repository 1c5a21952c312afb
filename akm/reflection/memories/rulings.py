"""Verifying a model's rows about entries. Where a cut or a claim does not hold, the entry is kept whole."""

from collections.abc import Iterable
from dataclasses import replace

from akm.importing import cutting
from akm.importing.asking import OpenEntry
from akm.importing.entries import Entry
from akm.importing.rulings import Ruling
from akm.reflection.known import Known
from akm.reflection.memories.task import MemoryRow, name_of_entry, placement_of
from akm.text import gist
from akm.vault.audience import covers
from akm.vault.naming import project_key

_SHOWN_OF_A_KNOWN = 60  # characters
_WHY_NOT = {
    "passing": "a model found it short-lived",
    "persona": "a model found it part of the agent's persona",
    "junk": "a model found nothing to keep in it",
}


class Rulings:
    """Turns the rows of answers into rulings. What one answer keeps is known to the next."""

    def __init__(self, known: Iterable[Known]) -> None:
        self.all: list[Ruling] = []
        self.kept: list[Known] = []
        self._known: dict[str, list[Known]] = {}  # by name
        for each in known:
            self._known.setdefault(each.name, []).append(each)

    def take(self, entries: list[OpenEntry], rows: list[MemoryRow]) -> None:
        """Reads one answer. An entry that has no row gets no ruling."""
        rows_of: dict[int, list[MemoryRow]] = {}
        for row in rows:
            rows_of.setdefault(row.id, []).append(row)
        end = 0  # the entries before this one have been dealt with
        for number in sorted(rows_of):
            if number < end:
                continue
            keeping = [row for row in rows_of[number] if row.verdict == "keep"]
            if not keeping:
                self._leave(entries[number], rows_of[number][0])
                continue
            run = neighbours(entries[number:], keeping[0].joins if len(keeping) == 1 else 0)
            end = number + len(run)
            self._keep(run, keeping)

    def _keep(self, run: list[OpenEntry], rows: list[MemoryRow]) -> None:
        """Rules that an entry is filed: joined with its neighbours, cut into pieces, or as it is."""
        first = run[0]
        entry = cutting.joined([each.entry for each in run])
        rows = sorted(rows, key=lambda row: row.lines)
        spans = [(row.lines[0], row.lines[-1]) for row in rows if row.lines]
        pieces = [_placed(entry, rows[0])]
        rest = ""
        if len(run) == 1 and len(spans) == len(rows) and cutting.are_clean_cuts(entry, spans):
            cut = [cutting.piece_of(entry, span) for span in spans]
            pieces = list(map(_placed, cut, rows))
            rest = cutting.rest_of(entry, spans)
        self.all.append(Ruling(tuple(each.entry.key for each in run), tuple(pieces), rest))
        for piece in pieces:
            standing = first.standing._replace(project=_project_of(piece))
            kept = Known(gist.plain(piece.as_item), standing, "waiting")
            self.kept.append(kept)
            for name in (kept.name, name_of_entry(first.entry)):
                self._known.setdefault(name, []).append(kept)

    def _leave(self, each: OpenEntry, row: MemoryRow) -> None:
        """Rules that an entry is not wanted. One that is not known after all is filed with no model's help."""
        keys = (each.entry.key,)
        if row.verdict != "known":
            self.all.append(Ruling(keys, why_not=_WHY_NOT[row.verdict]))
            return
        same = next((one for one in self._known.get(row.same_as, []) if _serves(one, each)), None)
        if same:
            words = gist.shorten(same.text, _SHOWN_OF_A_KNOWN)
            self.all.append(Ruling(keys, why_not=f'a model found that it repeats "{words}"'))
        elif each.entry.file.form != "log":
            self.all.append(Ruling(keys, (each.entry,)))


def neighbours(entries: list[OpenEntry], count: int) -> list[OpenEntry]:
    """Returns the first entry with up to `count` of the next, as far as they follow it in its file."""
    run = entries[:1]
    for each in entries[1 : max(count, 0) + 1]:
        is_next = each.position == run[-1].position + 1 and each.standing == run[-1].standing
        if not is_next or not cutting.can_follow(run[-1].entry, each.entry):
            break
        run.append(each)
    return run


def _placed(entry: Entry, row: MemoryRow) -> Entry:
    """Gives an entry a row's placement. What came with a repository never leaves that project."""
    file = entry.file
    if (row.everywhere or row.type == "life") and not file.in_repository:
        file = replace(file, projects=(), folder=None)
    return replace(entry, file=file, placement=placement_of(row, has_project=bool(file.projects)))


def _project_of(entry: Entry) -> str:
    """Names the project that an entry's file is known to belong to, if any."""
    return next(iter(entry.file.projects), "")


def _serves(same: Known, each: OpenEntry) -> bool:
    """Tells whether a known text reaches all whom an entry would, or was archived."""
    own = (each.standing.project, _project_of(each.entry), "")
    if project_key(same.standing.project) not in map(project_key, own):
        return False
    return same.state == "archived" or covers(same.standing.audience, each.standing.audience)
