"""Reading a note as memos: what a session can be given of it, each with what governs it."""

import re
from collections.abc import Iterator

from akm.text import gist, markdown
from akm.text.decoding import fold
from akm.text.links import links_in
from akm.text.prevention import prevention_in, stands_alone
from akm.text.remark import NO_REMARK, Remark, without_remarks
from akm.text.safety import is_vital
from akm.text.terms import joined_terms
from akm.vault.audience import Origin
from akm.vault.cache.memos import Memo, MemoKind, Terms
from akm.vault.items import items_in, without_item
from akm.vault.layers import (
    ARCHIVE,
    CONSTRAINTS,
    INBOX,
    MEMORY,
    PERSONAL_FACTS,
    PROJECTS,
    SOURCES,
    USERS,
    top_folder,
)
from akm.vault.naming import project_key
from akm.vault.note import Note, is_conflict_copy, stem_of
from akm.vault.settings import LANGUAGES
from akm.vault.standing import TOPIC, neutral_name, origin_of_item, place_of, standing_of
from akm.vault.template import phrase
from akm.vault.trust import FAILED_ON

_TEXT = 1000
_SUMMARY = 320
_INDEXED = 20_000
_LISTS: dict[str, MemoKind] = {USERS: "preference", CONSTRAINTS: "rule", MEMORY: "rule"}
_KINDS: dict[str, MemoKind] = {
    "handoff": "handoff",
    "decision": "decision",
    "failure-pattern": "failure",
    "context": "fact",
}
_ITEM_KINDS: dict[str, MemoKind] = {"preference": "preference", "rule": "rule", "pin": "pin"}


def memos_in(note: Note) -> list[tuple[Memo, Terms]]:
    """A list of preferences, rules or facts gives one for each entry. A document gives one."""
    if _is_left_out(note):
        return []
    note = Note(note.path, note.text[: note.header.end] + markdown.without_hidden(note.body))
    whole = _whole(note)
    if whole.kind == "outside":
        return [(whole, Terms(joined_terms(whole.cue), joined_terms(whole.text), ""))]
    if kind := kind_of_list(note):
        return list(_entries(note, whole._replace(kind=kind)))
    headings = " ".join(title for _, title in markdown.HEADING.findall(note.body[:_INDEXED]))
    names = [note.title, note.stem, *note.get_list("aliases"), *note.get_list("tags")]
    body = f"{note.get('description')} {headings} {without_remarks(note.body[:_INDEXED])}"
    additions = (item for item in note.items if item.id) if "^" in note.body else ()
    about = whole._replace(kind="note" if whole.kind != "fact" else "fact", status="")
    return [
        (whole, Terms(*map(joined_terms, (whole.cue, " ".join(names), body)))),
        *(_entry(about, f"{note.title}: {i.text}", i.id, i.line, i.remark) for i in additions),
    ]


def prevention_of(note: Note) -> str:
    """What to do, by the section of that name, or else by the account's own last words."""
    stated = (_section(note, phrase(language, "prevention")) for language in LANGUAGES)
    unknown = ["", *(phrase(language, "unknown") for language in LANGUAGES)]
    return next((text for text in stated if text not in unknown), "") or prevention_in(
        _symptom(note)
    )


def failure_line(note: Note) -> str:
    return _failure(note)[1] if prevention_of(note) else note.description


def _is_left_out(note: Note) -> bool:
    is_record = (
        note.get("akmType") in ("audit", "verification") or note.get("trustLevel") == "deprecated"
    )
    return (
        is_record
        or top_folder(note.path) == ARCHIVE
        or is_conflict_copy(note.path)
        or not note.body.strip()
    )


def kind_of_list(note: Note) -> MemoKind | None:
    """What each entry of a cumulative note is. None for a note that is one document."""
    is_bare = not markdown.HEADING.sub("", note.body).strip()
    if note.path.rpartition("/")[0] == PROJECTS and ("^" in note.body or is_bare):
        return "fact"
    is_exported_list = note.get("resource").startswith("akm:") and any(
        item.id for item in note.items
    )
    if note.get("title") and not note.path.startswith(MEMORY) and not is_exported_list:
        return None  # filed as one thing, and so given as one
    return _kind_by_folder(note)


def _kind_by_folder(note: Note) -> MemoKind | None:
    if note.path.startswith(f"{PERSONAL_FACTS}/"):
        return None
    return next(
        (kind for folder, kind in _LISTS.items() if note.path.startswith(f"{folder}/")), None
    )


def _whole(note: Note) -> Memo:
    note_type, kind = (
        note.get("akmType"),
        _kind_by_folder(note) or _KINDS.get(note.get("akmType"), "note"),
    )
    standing = standing_of(note)
    prose = _line(_own_words(note, standing.origin)[: 3 * _TEXT])
    given = _line(note.get("description"))  # one that akm took from the opening adds nothing
    text = prose if len(prose) <= _TEXT // 2 or given[-40:-1] in prose else f"{given} {prose}"
    summary = prose if len(prose) <= _SUMMARY or kind == "handoff" else _line(note.description)
    is_source = top_folder(note.path) == SOURCES or note.layer == "source"
    if top_folder(note.path) == INBOX or (is_source and standing.origin == "outside"):
        kind, text, summary = "outside", _line(note.stem), _line(note.stem)
    elif kind == "failure":
        text, summary = _failure(note)
    if kind not in ("outside", "preference", "rule") and (failed := note.get(FAILED_ON)):
        text, summary = (
            f"(It failed its check on {_line(failed)}.) {each}" for each in (text, summary)
        )
    day = note.get("date created")[:10] or note.get("akmReceived")
    memo = Memo(
        note.path,
        None,
        0,
        kind,
        project_key(note.project),
        gist.shorten(text, _TEXT),
        gist.shorten(summary, _TEXT),
        day,
    )
    return memo._replace(
        by=_line(note.get("akmBy")),
        cue=_line(note.get("akmWhen")),
        layer=note.layer or "inbox",
        type=note_type,
        status=note.get("akmStatus"),
        vital=kind in ("preference", "rule") and is_vital(summary),
        origin=standing.origin,
        audience=standing.audience,
        place=place_of(note),
        name=neutral_name(note) if kind == "outside" or standing.origin == "outside" else note.stem,
        topic=_line(note.get(TOPIC)),
        branch=_line(note.get("akmBranch")),
        imported=bool(note.get_list("akmOrigins")),
    )


def _own_words(note: Note, origin: Origin) -> str:
    """The body without what someone of less authority has added to it."""
    if "<!-- " not in note.body:
        return note.body
    text = note.text
    for item in reversed(note.items):
        if origin_of_item(origin, item.remark) != origin:
            text = without_item(text, item)
    return text[note.header.end :]


def _failure(note: Note) -> tuple[str, str]:
    symptom, prevention = _symptom(note), prevention_of(note)
    if not prevention:
        return _line(symptom), f"Went wrong before: {gist.description(symptom)}"
    told = (
        _line(symptom)
        if prevention in gist.plain(symptom)
        else f"{gist.description(symptom)} → {prevention}"
    )
    return told, prevention if stands_alone(prevention) else f"{prevention} ({gist.title(symptom)})"


def _symptom(note: Note) -> str:
    return next(
        filter(None, (_section(note, phrase(language, "symptom")) for language in LANGUAGES)),
        note.body,
    )


def _section(note: Note, title: str) -> str:
    found = note.section(title) if title.lower() in note.body.lower() else None
    return gist.plain("\n".join(note.text.split("\n")[found[0] : found[1]])) if found else ""


def governing_words(note: Note, block: markdown.Passage) -> str:
    """The headings and the lead-in above an entry, which may reverse its meaning, as its opening."""
    is_titled = note.body.lstrip().startswith("# ")
    above = list(block.headings[1:] if is_titled else block.headings)
    if block.lead_in:
        above.append(block.lead_in.text)
    return "".join(f"{gist.plain(each).rstrip(':：')}: " for each in above)


def _entries(note: Note, whole: Memo) -> Iterator[tuple[Memo, Terms]]:
    by_line = {item.line: item for item in items_in(note.body, note.body_line)}
    blocks = list(markdown.blocks(note.body, note.body_line))
    lead_ins = {block.lead_in.line for block in blocks if block.lead_in}
    for block in (block for block in blocks if block.line not in lead_ins):
        item = by_line.get(block.line)
        text = item.text if item else block.text
        governing = governing_words(note, block)
        memo, terms = _entry(
            whole,
            governing + text,
            item.id if item else None,
            block.line,
            item.remark if item else NO_REMARK,
        )
        links = links_in(text) if note.path.startswith(MEMORY) or memo.kind == "pin" else []
        if len(links) == 1 and links[0].wiki and not text[links[0].close + 2 :].strip(" ."):
            anchor = f"#{links[0].anchor}" if links[0].anchor.startswith("^") else ""
            words = _line(governing + text[: links[0].start].removesuffix("[["))
            memo = memo._replace(
                kind="pin", text=words, target=fold(stem_of(links[0].target)) + anchor
            )
        if any(map(str.isalnum, memo.summary)) and not block.text.startswith("<!--"):
            yield memo, terms


def _entry(
    whole: Memo, text: str, item: str | None, line: int, remark: Remark
) -> tuple[Memo, Terms]:
    said, kind = gist.shorten(_line(text), _TEXT), _ITEM_KINDS.get(remark.kind, whole.kind)
    memo = whole._replace(
        item=item,
        line=line,
        kind=kind,
        text=said,
        summary=said,
        date=remark.date or whole.date,
        by=_line(remark.by) or ("" if item else whole.by),
        cue=_line(remark.cue) or ("" if item else whole.cue),
        vital=kind in ("preference", "rule", "fact") and is_vital(said),
        origin=origin_of_item(whole.origin, remark),
        topic=_line(remark.topic) or ("" if item else whole.topic),
        imported=remark.imported or whole.imported,
        pinned=remark.pinned or whole.path.startswith(MEMORY),
    )
    return memo, Terms(joined_terms(memo.cue), "", joined_terms(said))


def _line(text: str) -> str:
    """On one line, with its code and the numbers of its steps, and with nothing that acts."""
    text = re.sub(r"(?m)^#{1,6} +(.*?)[:.]?$", r"\1:", without_remarks(text))
    text = re.sub(r"(?m) \^[\w-]+$|\*\*|!\[\[[^\]\n]*\]\]", "", text)
    return " ".join(re.sub("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", " ", text).split())
