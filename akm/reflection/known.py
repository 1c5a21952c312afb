"""What a model is shown beside new texts, so that it can tell what is new from what is known."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from akm.adapters.block import blanked
from akm.changes.files import DISK
from akm.proposals import Proposal
from akm.review.stored import is_carried_out, saving_step, standing_of_proposal, stored_proposals
from akm.runtimes.runtime import Runtime
from akm.tasks.task import Subject
from akm.text import gist
from akm.text.similarity import body_key, letters
from akm.text.terms import terms
from akm.text.units import statements
from akm.vault.audience import Standing
from akm.vault.cache.memos import Memo, Memos
from akm.vault.catalog import Catalog
from akm.vault.layers import ARCHIVE
from akm.vault.listing import scan
from akm.vault.naming import project_key
from akm.vault.standing import standing_of
from akm.vault.vault import Vault

_NAME_LENGTH = 6
_CHARACTERS_SHOWN = 240
_CHARACTERS_AROUND_A_NOTE = len('"123456": "", ')
_FEW_MEMOS = 2000
_MOST_TERMS = 60
_CANDIDATES_OF_A_TEXT = 10
_NEWEST_RULES = 200
_MOST_ARCHIVED = 2000  # notes that are read


class Known(NamedTuple):
    """A text that is known already: filed, waiting for review, archived, or in an entry file."""

    text: str
    standing: Standing
    state: Literal["filed", "waiting", "archived", "entry"]
    cue: str = ""
    memo: Memo | None = None  # of one that is filed
    proposal: Proposal | None = None  # of one that is waiting

    @property
    def name(self) -> str:
        """The name by which a model refers to it."""
        return name_of(self.text)

    @property
    def subject(self) -> Subject:
        """The short form in which a model is shown it."""
        text = gist.shorten(self.text, _CHARACTERS_SHOWN)
        if self.state == "waiting":
            text = f"(unsure) {text}"
        if self.standing.project:
            text = f"[{project_key(Path(self.standing.project).name)}] {text}"
        return Subject(self.name, text, self.standing)


def name_of(text: str) -> str:
    """Names a text by a hash of its words, so that the name of one which has changed fits no more."""
    return body_key(letters(text))[:_NAME_LENGTH]


def memos_near(memos: Memos, texts: list[str]) -> list[Memo]:
    """Lists the memos that are worth comparing with these texts. In a small vault, that is all."""
    if memos.count() <= _FEW_MEMOS:
        return memos.all()
    found = []
    for text in texts:
        own_terms = sorted(set(terms(text)))[:_MOST_TERMS]
        if own_terms:
            found += [memo for memo, _ in memos.candidates(own_terms, _CANDIDATES_OF_A_TEXT)]
    for project in {"", *(memo.project for memo in found)}:
        found += memos.of_kinds(["preference", "rule"], project, _NEWEST_RULES)
    return list(dict.fromkeys(found))


def filed(memos: Iterable[Memo]) -> Iterator[Known]:
    """Yields what is known of these memos, without pins, handoffs and outside text."""
    for memo in memos:
        if memo.kind not in ("pin", "handoff", "outside") and memo.origin != "outside":
            yield Known(memo.summary, memo.standing, "filed", memo.cue, memo=memo)


def waiting(vault: Vault) -> Iterator[Known]:
    """Yields the texts that a model has proposed, and that wait for review or a second session."""
    catalog = Catalog(vault)
    for proposal in stored_proposals(vault.root):
        step = saving_step(proposal)
        if step and not is_carried_out(proposal, catalog):
            standing = standing_of_proposal(proposal)
            yield Known(step.text, standing, "waiting", step.cue, proposal=proposal)


def archived(vault: Vault) -> Iterator[Known]:
    """Yields what was archived with nothing in its place. What was replaced may come to hold again."""
    for path in list(scan(vault.root, ARCHIVE).notes)[:_MOST_ARCHIVED]:
        note = vault.read_listed(path)
        items = [item for item in note.items if item.id]
        for item in items:
            leads_elsewhere = item.text.rstrip(" .").endswith("]]")  # a pin, or it has a successor
            if not leads_elsewhere:
                yield Known(item.text, standing_of(note, item.id), "archived", item.remark.cue)
        if not items and not note.get("akmSupersededBy"):
            yield Known(gist.plain(note.body), standing_of(note), "archived", note.get("akmWhen"))


def in_entry_files(runtime: Runtime, folder: Path | None, project: str) -> Iterator[Known]:
    """Yields the statements of the entry files that a runtime loads in a folder, outside akm's block."""
    for part in runtime.instructions(folder, DISK):
        if part.path is None or not part.arrives:
            continue
        standing = Standing(audience=runtime.label.lower())
        if part.scope == "project":
            standing = standing._replace(project=project)
        for statement in statements(blanked(part.written, part.path)):
            yield Known(gist.plain(statement.text), standing, "entry")


def nearest(known: Iterable[Known], texts: list[str], characters: int) -> list[Known]:
    """Picks the known texts that are nearest to any of these, as many as fit in `characters`.

    Room that is left goes to those which share no word, since a changed fact often shares none.
    """
    candidates = list({(each.name, each.standing): each for each in known if each.text}.values())
    terms_of = [set(terms(f"{each.text} {each.cue}")) for each in candidates]
    frequencies = Counter(term for own in terms_of for term in own)
    weights = {term: math.log(1 + len(candidates) / count) for term, count in frequencies.items()}
    asked = [weights.keys() & terms(text) for text in texts]

    def nearness(number: int) -> float:
        own = terms_of[number]
        shared = (sum(weights[term] for term in own & each) for each in asked)
        return max(shared, default=0) / math.sqrt(1 + len(own))

    chosen = []
    for number in sorted(range(len(candidates)), key=nearness, reverse=True):
        size = len(candidates[number].subject.text) + _CHARACTERS_AROUND_A_NOTE
        if size <= characters:
            chosen.append(candidates[number])
            characters -= size
    return chosen
