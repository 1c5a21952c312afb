"""Opening and listing failures."""

from dataclasses import dataclass, field
from typing import NamedTuple

from akm.changes.transaction import Consent, Receipt
from akm.errors import AkmError
from akm.findings import CAUSES, Cause
from akm.learnback.alike import Alike, alike_failures
from akm.learnback.failure_note import LEARN_BACK, add_to_section, give_prevention, section_text
from akm.learnback.fingerprints import ADAPTERS, baselines_of, fingerprint, scope_of
from akm.learnback.saved_rules import rules_saved_for
from akm.routing.archive import find_body
from akm.routing.authority import refuse_a_group
from akm.routing.request import Request
from akm.routing.route import admitted
from akm.routing.scope import bind_repository, project_here
from akm.routing.standing import as_asked
from akm.secrets import mask, refuse_secrets
from akm.text import gist, markdown
from akm.text.frontmatter import render
from akm.text.remark import as_cue
from akm.text.similarity import overlap
from akm.text.terms import terms
from akm.vault import pins
from akm.vault.audience import MINE, Standing, in_both
from akm.vault.catalog import Address, Catalog
from akm.vault.edit import VaultEdit, edit_vault
from akm.vault.instances import is_assistant
from akm.vault.layers import EVALUATION, FAILURES, LAYERS, MEMORY, SYSTEM, USERS
from akm.vault.lessons import failure_line
from akm.vault.lists import EXAMPLES
from akm.vault.naming import project_key
from akm.vault.note import Note
from akm.vault.project_names import is_new_project
from akm.vault.set_aside import bring_back, key_of
from akm.vault.standing import fields_for
from akm.vault.template import ROUTER, phrase
from akm.vault.vault import Vault

# What must change, where the cause alone says so.
_USUAL_TARGETS: dict[Cause, list[str]] = {
    "router": [ROUTER, EXAMPLES],
    "schema": [f"{SYSTEM}/SCHEMA.md", f"{SYSTEM}/akm.toml"],
    "adapter": [ADAPTERS],
    "memory": [f"{MEMORY}/"],
    "context": [f"{USERS}/"],
    "rubric": [LAYERS["evaluation"].folder_for("rubric") + "/"],
}
_TYPE = "failure-pattern"
_OVERLAP_OF_THE_SAME_FAILURE = 0.6
_TARGETS_NAMED = 10  # in the text of a note; its header has them all


@dataclass(frozen=True)
class Failure:
    """A failure as commands report it. `targets` are what must change before it can be closed."""

    path: str
    cause: str
    description: str
    targets: list[str]
    occurrences: int
    project: str | None

    @classmethod
    def of(cls, note: Note) -> "Failure":
        """Reads a failure from its note."""
        blocks = markdown.blocks(section_text(note, "occurrences"))
        return cls(
            path=note.path,
            cause=note.get("akmCause"),
            description=mask(note.description),
            targets=note.get_list("akmTargets"),
            occurrences=len([block for block in blocks if block.text.startswith("- ")]),
            project=note.project or None,
        )


@dataclass(frozen=True)
class Occurrence:
    """One time that something went wrong, as a person, an agent or a check reports it."""

    text: str
    cause: Cause
    named_targets: list[str]
    standing: Standing = field(default_factory=Standing)
    by: str = ""
    cue: str = ""
    prevention: str = ""
    check: str = ""  # the command that found it, such as `audit`
    title: str = ""

    @property
    def targets(self) -> list[str]:
        """What must change: the named notes, what is usual for the cause, or either of them."""
        usual = _USUAL_TARGETS.get(self.cause, [])
        if self.check or self.cause in ("memory", "adapter"):
            return self.named_targets + usual
        return self.named_targets or usual


class Opened(NamedTuple):
    """A failure that was just recorded, and the others that it may repeat."""

    failure: Failure
    alike: list[Alike]
    has_its_rule: bool  # a rule against it was saved already
    audience: str
    advice: list[str]


def learn_open(
    vault: Vault,
    request: Request,
    cause: Cause | None,
    target: str | None,
    consent: Consent,
    *,
    prevention: str | None = None,
    again: str | None = None,
) -> tuple[Opened, Receipt]:
    """Records a failure that a person or an agent reports. `again` names the one that it repeats."""
    text = admitted(request).text.strip()
    refuse_secrets("the prevention", prevention)
    if not again:
        _refuse_unless_it_can_be_closed(cause, target)

    def plan(edit: VaultEdit) -> Opened:
        if request.draft:
            edit.delete(request.draft)
        named = []
        if target:
            named.append(edit.link(Address(edit.catalog.find(target).path)))
        earlier = _failure_named(edit, again) if again else None
        project = project_here(edit, request) or ""
        is_new = is_new_project(edit.vault, project)
        usual = _usual_standing(edit, named, cause, project)
        standing, advice = as_asked(usual, request.audience, edit.vault.listener)
        if earlier and not named:
            named = earlier.get_list("akmTargets")
        occurrence = Occurrence(
            text,
            cause or _cause_of(earlier),
            named,
            standing,
            by=request.by,
            cue=as_cue(request.when or ""),
            prevention=prevention or "",
        )
        failure = open_failure(edit, occurrence, earlier)
        if failure.project:
            bind_repository(edit, request, failure.project, is_new=is_new)
        alike = []
        if not earlier:
            alike = alike_failures(edit, f"{text} {request.when or ''}", failure.path, project)
        has_its_rule = bool(rules_saved_for(edit, edit.note(failure.path)))
        audience = edit.standing(Address(failure.path)).audience
        return Opened(failure, alike, has_its_rule, audience, advice)

    # The same failure in another project is one failure, so all projects are looked at.
    return edit_vault(vault.heard_by(vault.listener.working_on(None)), consent, plan)


def standing_beside(edit: VaultEdit, links: list[str]) -> Standing:
    """Works out the standing of a record about these notes. It reaches nobody whom they do not."""
    speaker = edit.vault.listener
    audience = MINE
    if speaker.in_group:
        audience = speaker.name
    for link in links:
        audience = in_both(audience, edit.standing(edit.catalog.find(link)).audience)
    return Standing(speaker.origin, audience)


def _usual_standing(
    edit: VaultEdit, targets: list[str], cause: Cause | None, project: str
) -> Standing:
    """Works out a failure's standing. An assistant's mistake about the user's life stays with it."""
    standing = standing_beside(edit, targets)._replace(project=project)
    speaker = edit.vault.listener
    if cause == "context" and not project and is_assistant(speaker.instance):
        return standing._replace(audience=speaker.name)
    return standing


def open_failures(vault: Vault) -> list[Note]:
    """Reads the notes of the failures that are open, also of those that were written by hand."""
    notes = map(vault.read_listed, Catalog(vault, under=EVALUATION).open_failures())
    return [
        note for note in notes if note.get("akmType") == _TYPE or note.get("akmCause") in CAUSES
    ]


def open_failure(edit: VaultEdit, occurrence: Occurrence, earlier: Note | None = None) -> Failure:
    """Writes the note of a new failure, or adds the occurrence to the note of the same failure."""
    earlier = earlier or _same_failure(edit, occurrence)
    if earlier is None:
        path = _create(edit, occurrence)
        add_to_section(edit, path, "occurrences", f"- {edit.today}")
    elif _check_found_it_today(edit, earlier, occurrence):
        return Failure.of(earlier)
    else:
        path = earlier.path
        _add_occurrence(edit, earlier, occurrence)
    if occurrence.prevention.strip():
        give_prevention(edit, path, occurrence.prevention)
    elif occurrence.cause == "memory" and not occurrence.check:
        pins.pin(edit, Address(path), failure_line(edit.note(path)))
    # The baseline comes last, so that what opening it wrote does not count as the mending.
    _mark_as_open(edit, path, occurrence.targets, earlier)
    edit.log("A failure recurred" if earlier else "Opened Learn Back", Address(path))
    return Failure.of(edit.note(path))


def _refuse_unless_it_can_be_closed(cause: Cause | None, target: str | None) -> None:
    """Refuses a new failure that does not say what must change."""
    if cause is None:
        raise AkmError("usage", f"Say what must change with --cause: {', '.join(CAUSES)}.")
    if target is None and cause not in _USUAL_TARGETS:
        raise AkmError(
            "target-required",
            f"Say which note must change: add --target NOTE. `akm search --layer {cause}` finds it.",
        )


def _failure_named(edit: VaultEdit, reference: str) -> Note:
    """Finds the failure that `--again` names."""
    note = edit.note(find_body(edit, reference).path)
    if note.get("akmType") != _TYPE:
        raise AkmError("not-a-failure", f"{note.path} is no failure. Leave out --again.")
    refuse_a_group(edit, Address(note.path))
    return note


def _cause_of(failure: Note | None) -> Cause:
    """Returns the cause that a failure's note names, or else `memory`."""
    for cause in CAUSES:
        if failure and failure.get("akmCause") == cause:
            return cause
    return "memory"


def _same_failure(edit: VaultEdit, occurrence: Occurrence) -> Note | None:
    """Finds the failure, open or closed, that this repeats. A check has one for each cause."""
    for summary in edit.catalog.notes(layer="evaluation", deprecated=False):
        if not summary.status or summary.audience != occurrence.standing.audience:
            continue
        note = edit.note(summary.path)
        if note.get("akmCause") != occurrence.cause or note.get("akmCheck") != occurrence.check:
            continue
        has_its_targets = set(occurrence.targets) <= set(note.get_list("akmTargets"))
        if occurrence.check or (has_its_targets and _has_the_symptom(note, occurrence.text)):
            return note
    return None


def _has_the_symptom(failure: Note, text: str) -> bool:
    """Tells whether a failure's note holds this text, or has its words with some more or fewer.

    Where each has a word that the other lacks, they are only alike.
    """
    if text in failure.body:
        return True
    own = set(terms(text))
    known = set(terms(section_text(failure, "symptom")))
    return (own <= known or known <= own) and overlap(own, known) >= _OVERLAP_OF_THE_SAME_FAILURE


def _check_found_it_today(edit: VaultEdit, failure: Note, occurrence: Occurrence) -> bool:
    """Tells whether a check has already recorded just this today, in a failure that is open."""
    if not occurrence.check or failure.get("akmStatus") != "open":
        return False
    was_opened_today = section_text(failure, "occurrences") == f"- {edit.today}"
    if was_opened_today and occurrence.text in failure.text:
        return True
    return _bullet_for(edit, occurrence) in failure.text


def _add_occurrence(edit: VaultEdit, failure: Note, occurrence: Occurrence) -> None:
    """Adds a line to a failure that has happened again, and brings it back if it was set aside.

    A check finds an open failure again every day, so that alone does not bring it back.
    """
    is_elsewhere = project_key(failure.project) != project_key(occurrence.standing.project)
    if is_elsewhere and not occurrence.check:
        edit.set_fields(failure.path, {"akmProject": None})
    add_to_section(edit, failure.path, "occurrences", _bullet_for(edit, occurrence))
    if not occurrence.check or failure.get("akmStatus") != "open":
        bring_back(edit, key_of("failure", failure.path))


def _bullet_for(edit: VaultEdit, occurrence: Occurrence) -> str:
    """Spells the bullet under Occurrences for a repeat."""
    indented = occurrence.text.replace("\n", "\n  ")
    return f"- {edit.today} — {indented}"


def _mark_as_open(edit: VaultEdit, path: str, targets: list[str], earlier: Note | None) -> None:
    """Opens a failure with a fingerprint of each target. One that is open keeps those that it has."""
    kept = {}
    if earlier and earlier.get("akmStatus") == "open":
        kept = baselines_of(earlier)
    all_targets = list(dict.fromkeys([*kept, *targets]))
    edit.set_fields(path, {"akmTargets": [*all_targets]})
    scope = scope_of(edit, edit.note(path))
    baselines = [kept.get(target) or fingerprint(edit, target, scope) for target in all_targets]
    edit.set_fields(
        path, {"akmStatus": "open", "akmLastSeen": edit.now, "akmBaseline": [*baselines]}
    )


def _create(edit: VaultEdit, occurrence: Occurrence) -> str:
    """Writes the note of a new failure, and returns its path."""
    title = occurrence.title or gist.title(occurrence.text)
    description = gist.description(occurrence.text)
    if occurrence.check:
        description = title
    fields = edit.fields(description, _TYPE, "unverified") | {
        "akmCause": occurrence.cause,
        "akmCheck": occurrence.check or None,
        "akmProject": occurrence.standing.project or None,
        "akmWhen": occurrence.cue or None,
        "akmBy": occurrence.by or None,
        **fields_for(occurrence.standing, occurrence.by),
    }
    path = edit.new_path(FAILURES, title)
    body = _first_body(occurrence, edit.vault.settings.language)
    edit.create(path, f"{render(fields)}\n# {title}\n\n{body}")
    return path


def _first_body(occurrence: Occurrence, language: str) -> str:
    """Writes the sections of a new failure's note."""
    unknown = phrase(language, "unknown")
    names = ", ".join(map(_link_or_code, occurrence.targets[:_TARGETS_NAMED]))
    occurs_when = unknown
    if occurrence.check:
        occurs_when = f"`akm {occurrence.check}`"
    sections = {
        phrase(language, "symptom"): markdown.with_fence_closed(occurrence.text),
        phrase(language, "occurs_when"): occurs_when,
        phrase(language, "cause"): occurrence.cause,
        phrase(language, "prevention"): unknown,
        LEARN_BACK: phrase(language, "must_change", targets=names),
    }
    body = "".join(f"## {heading}\n\n{content}\n\n" for heading, content in sections.items())
    return f"{body}## {phrase(language, 'occurrences')}\n"


def _link_or_code(target: str) -> str:
    """Leaves a link as it is, and marks any other target as code."""
    if target.startswith("[["):
        return target
    return f"`{target}`"
