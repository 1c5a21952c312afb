"""Opening and listing failure patterns."""

from dataclasses import dataclass
from typing import NamedTuple

from akm.changes.transaction import Consent, Receipt
from akm.errors import AkmError
from akm.findings import CAUSES, Cause
from akm.learnback.alike import Alike, alike_failures
from akm.learnback.fingerprints import ADAPTERS, Subject, fingerprint
from akm.routing.archive import find_body
from akm.routing.authority import may_retire, refuse_a_group, refuse_unless_may_retire
from akm.routing.request import Request
from akm.routing.route import admitted
from akm.routing.scope import bind_repository, project_here
from akm.secrets import mask, refuse_secrets
from akm.text import gist, markdown
from akm.text.frontmatter import render
from akm.text.matter import swaps_a_word
from akm.text.remark import as_cue
from akm.text.similarity import overlap
from akm.text.terms import terms
from akm.vault import pins
from akm.vault.audience import MINE, THE_USER, Standing, in_both
from akm.vault.catalog import Address, Catalog
from akm.vault.edit import VaultEdit, edit_vault
from akm.vault.layers import EVALUATION, FAILURES, LAYERS, MEMORY, SYSTEM, USERS
from akm.vault.lessons import failure_line
from akm.vault.lists import EXAMPLES
from akm.vault.naming import project_key
from akm.vault.note import Note
from akm.vault.project_names import known_projects
from akm.vault.settings import LANGUAGES
from akm.vault.standing import ORIGIN, fields_for, standing_of
from akm.vault.template import ROUTER, phrase
from akm.vault.vault import Vault

LEARN_BACK = "Learn Back"

# What must change, where the cause alone says so.
_TARGETS: dict[Cause, list[str]] = {
    "router": [ROUTER, EXAMPLES],
    "schema": [f"{SYSTEM}/SCHEMA.md", f"{SYSTEM}/akm.toml"],
    "adapter": [ADAPTERS],
    "memory": [f"{MEMORY}/"],
    "context": [f"{USERS}/"],
    "rubric": [LAYERS["evaluation"].folder_for("rubric") + "/"],
}
_SAME_FAILURE = 0.6


@dataclass(frozen=True)
class Failure:
    path: str
    cause: str
    description: str
    targets: list[str]
    occurrences: int
    project: str | None

    @classmethod
    def of(cls, note: Note) -> "Failure":
        count = sum(
            1
            for block in markdown.blocks(section(note, "occurrences"))
            if block.text.startswith("- ")
        )
        return cls(
            note.path,
            note.get("akmCause"),
            mask(note.description),
            note.get_list("akmTargets"),
            count,
            note.project or None,
        )


class Reported(NamedTuple):
    """Who reports a failure, for whom, and with which cue."""

    standing: Standing
    by: str = ""
    cue: str = ""


def learn_open(
    vault: Vault,
    request: Request,
    cause: Cause | None,
    target: str | None,
    consent: Consent,
    *,
    prevention: str | None = None,
    again: str | None = None,
) -> tuple[tuple[Failure, list[Alike]], Receipt]:
    """With the other failures that it may be a repeat of."""
    text = admitted(request).text.strip()
    refuse_secrets("the prevention", prevention)
    if cause is None and not again:
        raise AkmError("usage", f"Say what must change with --cause: {', '.join(CAUSES)}.")
    if target is None and cause not in _TARGETS and not again:
        message = (
            f"Say which note must change: add --target NOTE. `akm search --layer {cause}` finds it."
        )
        raise AkmError("target-required", message)

    def plan(edit: VaultEdit) -> tuple[Failure, list[Alike]]:
        if request.draft:
            edit.delete(request.draft)
        named = [edit.link(Address(edit.catalog.find(target).path))] if target else []
        earlier = edit.note(find_body(edit, again).path) if again else None
        if earlier and earlier.get("akmType") != "failure-pattern":
            raise AkmError("not-a-failure", f"{earlier.path} is no failure. Leave out --again.")
        if earlier:
            refuse_a_group(edit, Address(earlier.path))
        project = project_here(edit, request) or ""
        is_new = project_key(project) not in known_projects(edit.vault.heard_by(THE_USER))
        standing = standing_beside(edit, named)._replace(project=project)
        known = (each for each in CAUSES if earlier and each == earlier.get("akmCause"))
        named = named or (earlier.get_list("akmTargets") if earlier else [])
        failure = open_failure(
            edit,
            text,
            cause or next(known, "memory"),
            named,
            Reported(standing, request.by, as_cue(request.when or "")),
            earlier=earlier,
            prevention=prevention or "",
        )
        if failure.project:
            bind_repository(edit, request, failure.project, is_new=is_new)
        if earlier:
            return failure, []
        return failure, alike_failures(edit, f"{text} {request.when or ''}", failure.path, project)

    # The same failure in another project is one failure, so all projects are looked at.
    return edit_vault(vault.heard_by(vault.listener.working_on(None)), consent, plan)


def standing_beside(edit: VaultEdit, links: list[str]) -> Standing:
    """The standing of a record about these notes, which reaches nobody whom they do not reach."""
    speaker = edit.vault.listener
    audience = speaker.name if speaker.in_group else MINE
    for link in links:
        audience = in_both(audience, edit.standing(edit.catalog.find(link)).audience)
    return Standing(speaker.origin, audience)


def open_failures(vault: Vault) -> list[Failure]:
    notes = map(vault.read_listed, Catalog(vault, under=EVALUATION).open_failures())
    return [Failure.of(note) for note in notes if note.get("akmCause") in CAUSES]


def open_failure(
    edit: VaultEdit,
    text: str,
    cause: Cause,
    named: list[str],
    reported: Reported | None = None,
    *,
    check: str = "",
    title: str = "",
    earlier: Note | None = None,
    prevention: str = "",
) -> Failure:
    """The same failure again is an occurrence. A `check` has one failure for each cause."""
    usual = _TARGETS.get(cause, [])
    targets = named + usual if check or cause in ("memory", "adapter") else named or usual
    said = reported or Reported(Standing())
    note = earlier or _earlier(edit, text, cause, targets, check, said.standing.audience)
    title = title or gist.title(text)
    path = note.path if note else _create(edit, title, text, cause, targets, check, said)
    if reported and note and project_key(note.project) != project_key(said.standing.project):
        edit.set_fields(path, {"akmProject": None})  # it has happened elsewhere too
    summary = "" if note is None else " — " + text.replace("\n", "\n  ")
    occurrence, was_open = (
        f"- {edit.today}{summary}",
        note is not None and note.get("akmStatus") == "open",
    )
    if note and check and was_open and (occurrence in note.text or _only_today(edit, note, text)):
        return Failure.of(note)
    edit.revise(
        path, with_section_extended(edit.note(path), edit.text(path), "occurrences", occurrence)
    )
    if prevention.strip():
        give_prevention(edit, path, prevention)
    elif cause == "memory" and not check:
        pins.pin(edit, Address(path), failure_line(edit.note(path)))

    # The baseline comes last, so that what opening it wrote does not count as the mending.
    old = note if note and was_open else Note(path, "")
    kept = dict(zip(old.get_list("akmTargets"), old.get_list("akmBaseline"), strict=False))
    everything = list(dict.fromkeys([*kept, *targets]))
    edit.set_fields(path, {"akmTargets": list(everything)})
    subject = subject_of(edit, edit.note(path))
    baseline = [kept.get(target) or fingerprint(edit, target, subject) for target in everything]
    edit.set_fields(
        path, {"akmStatus": "open", "akmLastSeen": edit.now, "akmBaseline": list(baseline)}
    )
    edit.log("A failure recurred" if note else "Opened Learn Back", Address(path))
    return Failure.of(edit.note(path))


def give_prevention(edit: VaultEdit, path: str, prevention: str) -> None:
    """Sets a prevention in the caller's words. An agent's never passes for the user's, nor replaces it."""
    note = edit.note(path)
    stated = section(note, "prevention")
    if " ".join(prevention.split()) not in stated and not may_retire(edit, Address(path)):
        if stated not in ("", *_titles("unknown")):
            refuse_unless_may_retire(edit, Address(path))
        edit.set_fields(path, {ORIGIN: edit.vault.listener.origin})
    set_prevention(edit, path, prevention)


def set_prevention(edit: VaultEdit, path: str, prevention: str) -> None:
    """It is what sessions get from now on. An earlier one that says something else moves to Learn Back."""
    note, new = edit.note(path), " ".join(prevention.split()).lstrip("#")
    old, found = section(note, "prevention"), _section(note, "prevention")
    if found is None:
        edit.revise(path, with_section_extended(note, edit.text(path), "prevention", new))
    elif new not in old:
        lines = [found.text.partition("\n")[0], "", new]
        edit.revise(
            path, markdown.replace_lines(edit.text(path), found.line, found.last_line, lines)
        )
        if old and old not in _titles("unknown"):
            former = f"{phrase(edit.vault.settings.language, 'replaced', date=edit.today)}\n\n{old}"
            edit.revise(
                path, with_section_extended(edit.note(path), edit.text(path), LEARN_BACK, former)
            )
    pins.unpin(edit, Address(path))
    pins.pin(edit, Address(path), failure_line(edit.note(path)))


def subject_of(edit: VaultEdit, note: Note) -> Subject:
    linked = [t[2:-2] for t in note.get_list("akmTargets") if t.startswith("[[")]
    paths = {note.path, *(path for target in linked for path in edit.catalog.resolve(target))}
    return Subject(frozenset(paths), frozenset(terms(section(note, "symptom"))), standing_of(note))


def section(note: Note, key: str) -> str:
    found = _section(note, key)
    return found.text.partition("\n")[2].strip() if found else ""


def with_section_extended(note: Note, text: str, key: str, addition: str) -> str:
    """`text` is the note's, as stored. A section that is gone is made again."""
    found = _section(note, key)
    if found is None:
        return f"{text.rstrip()}\n\n## {_titles(key)[0]}\n\n{addition}\n"
    in_list = addition.startswith("- ") and found.text.rpartition("\n")[2].startswith(("- ", "  "))
    lines = [addition] if in_list else ["", addition]
    return markdown.replace_lines(text, found.last_line + 1, found.last_line, lines)


def _section(note: Note, key: str) -> markdown.Passage | None:
    """The last of that name: the symptom is the user's text, and may have headings of its own."""
    sections = markdown.sections(note.body, note.body_line)
    return next(
        reversed([s for s in sections if s.headings and s.headings[-1] in _titles(key)]), None
    )


def _titles(key: str) -> list[str]:
    return [key] if key == LEARN_BACK else [phrase(language, key) for language in LANGUAGES]


def _only_today(edit: VaultEdit, note: Note, text: str) -> bool:
    return section(note, "occurrences") == f"- {edit.today}" and text in note.text


def _earlier(
    edit: VaultEdit, text: str, cause: Cause, targets: list[str], check: str, audience: str
) -> Note | None:
    own = set(terms(text))
    failures = edit.catalog.notes(layer="evaluation", deprecated=False)
    for note in (
        edit.note(each.path) for each in failures if each.status and each.audience == audience
    ):
        if (note.get("akmCause"), note.get("akmCheck")) == (cause, check):
            symptom = section(note, "symptom")
            is_near = overlap(own, set(terms(symptom))) >= _SAME_FAILURE
            alike = text in note.body or (is_near and not swaps_a_word(text, symptom))
            if check or (alike and set(targets) <= set(note.get_list("akmTargets"))):
                return note
    return None


def _create(
    edit: VaultEdit,
    title: str,
    text: str,
    cause: Cause,
    targets: list[str],
    check: str,
    said: Reported,
) -> str:
    language = edit.vault.settings.language
    unknown = phrase(language, "unknown")
    names = ", ".join(
        target if target.startswith("[[") else f"`{target}`" for target in targets[:10]
    )
    parts = {
        phrase(language, "symptom"): markdown.with_fence_closed(text),
        phrase(language, "occurs_when"): f"`akm {check}`" if check else unknown,
        phrase(language, "cause"): cause,
        phrase(language, "prevention"): unknown,
        LEARN_BACK: phrase(language, "must_change", targets=names),
    }
    body = "".join(f"## {heading}\n\n{content}\n\n" for heading, content in parts.items())
    description = title if check else gist.description(text)
    fields = edit.fields(description, "failure-pattern", "unverified") | {
        "akmCause": cause,
        "akmCheck": check or None,
        "akmProject": said.standing.project or None,
        "akmWhen": said.cue or None,
        "akmBy": said.by or None,
        **fields_for(said.standing, said.by),
    }
    path = edit.new_path(FAILURES, title)
    edit.create(
        path, f"{render(fields)}\n# {title}\n\n{body}## {phrase(language, 'occurrences')}\n"
    )
    return path
