"""Asking which rules of the user's own entry files the other runtimes should get too."""

import msgspec

from akm.adapters.vaults import runtimes_of
from akm.config import tilde
from akm.importing import cutting
from akm.importing.asking import OpenEntry
from akm.importing.entry_files import statements_in_entry_file
from akm.proposals import Choice, Dismiss, Evidence, Proposal, Save
from akm.reflection import known
from akm.reflection.inquiry import Inquiry
from akm.reflection.judges import Judge
from akm.reflection.known import Known
from akm.reflection.memories.rulings import neighbours
from akm.reflection.memories.task import known_beside, nearest_to
from akm.reflection.outcome import Outcome
from akm.reflection.progress import Progress
from akm.review.choices import LATER, LEAVE
from akm.routing.kinds import PREFERENCE
from akm.tasks.task import Subject, SubjectId, Task, read_prompt
from akm.text import gist
from akm.text.remark import BY_AN_ENTRY_FILE, as_topic, cue_of
from akm.vault.audience import MINE, Standing, covers
from akm.vault.vault import Vault

_LONGEST_RULE = 2000  # characters, which is what an item of a list may have


class RuleRow(msgspec.Struct):
    """One rule to offer. `akm/tasks/prompts/entry_rules.md` explains the fields."""

    id: SubjectId
    joins: int = 0
    topic: str = ""
    cue: str = ""
    requests: list[str] = []


class EntryRuleInquiry(Inquiry[RuleRow]):
    """Asks about the statements of each global entry file. It files nothing, and only proposes."""

    name = "entry-rules"
    batch_size = 60

    def __init__(self, vault: Vault, progress: Progress) -> None:
        super().__init__(vault, progress)
        self._keys: dict[str, list[str]] = {}  # by instance
        self._statements: dict[str, OpenEntry] = {}  # by key

    def keys(self, judge: Judge) -> list[str]:
        """Lists the statements in the entry file of the judge's instance, if there is another to tell."""
        if judge.runtime is None or len(runtimes_of(self.vault)) == 1:
            return []
        if judge.instance not in self._keys:
            own = {}
            for position, entry in enumerate(statements_in_entry_file(self.vault, judge.runtime)):
                if len(entry.as_item) <= _LONGEST_RULE:
                    own[f"rule:{entry.key}"] = OpenEntry(entry, Standing(), position)
            self._statements |= own
            self._keys[judge.instance] = list(own)
        return self._keys[judge.instance]

    def task_for(self, judge: Judge, keys: list[str]) -> Task[RuleRow]:
        """Builds the task about these statements, beside what every runtime is told or offered already."""
        statements = [self._statements[key] for key in keys]
        everything = [*known_beside(self.vault, statements), *known.waiting(self.vault)]
        for proposal in self._proposals():
            everything.append(Known(proposal.text, Standing(), "waiting"))
        shared = [
            each
            for each in everything
            if covers(each.standing.audience, MINE) and not each.standing.project
        ]
        nearest = nearest_to(statements, shared, judge.model.prompt_bytes)
        return Task(
            read_prompt("entry_rules", runtime=statements[0].entry.runtime.title),
            [Subject(each.entry.origin, each.entry.as_item, each.standing) for each in statements],
            RuleRow,
            known=[each.subject for each in nearest],
        )

    def plan(self, outcome: Outcome) -> None:
        """Proposes each rule that was picked, unless the vault has its very words."""
        for proposal in self._proposals():
            if not outcome.edit.catalog.holders(proposal.text, archived_too=True):
                outcome.propose(proposal)

    def _proposals(self) -> list[Proposal]:
        """Makes a proposal of each row so far. A statement stands in only one."""
        proposals = []
        for answer in self.answers:
            statements = [self._statements[key] for key in answer.keys]
            end = 0
            for row in sorted(answer.rows, key=lambda row: row.id):
                if row.id < end:
                    continue
                run = neighbours(statements[row.id :], row.joins)
                while len(_text_of(run)) > _LONGEST_RULE:
                    run.pop()
                end = row.id + len(run)
                proposals.append(_proposal_for(run, row, answer.judge))
        return proposals


def _text_of(run: list[OpenEntry]) -> str:
    """Gives the user's own words for some statements that belong together, behind their headings."""
    return cutting.joined([each.entry for each in run]).as_item


def _proposal_for(run: list[OpenEntry], row: RuleRow, judge: Judge) -> Proposal:
    """Asks whether the other runtimes shall get a rule."""
    entry = run[0].entry
    file = tilde(entry.file.path)
    step = Save(
        text=_text_of(run),
        as_type=PREFERENCE,
        origin="user",
        audience=MINE,
        by=judge.instance + BY_AN_ENTRY_FILE,
        topic=as_topic(row.topic),
        cue=cue_of(row.cue, row.requests),
    )
    return Proposal(
        kind="rule",
        subject=entry.key,
        text=step.text,
        why=f"it stands in {file}, which only {entry.runtime.title} reads",
        choices=[
            LATER,
            Choice("y", "tell the other runtimes too", step),
            Choice(LEAVE.key, "leave it to that one", Dismiss()),
        ],
        evidence=[Evidence(f"{file}:{entry.passage.line}: {gist.description(entry.text)}")],
        groups=[f"from {file}"],
    )
