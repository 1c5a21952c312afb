"""`akm brief`: what a session must know, in one call, within what a hook may print."""

import re
from dataclasses import dataclass

from akm.state import last_audit
from akm.text.decoding import fold
from akm.text.frontmatter import body_offset
from akm.text.secrets import mask
from akm.vault.catalog import Catalog
from akm.vault.context import project_folder, project_notes
from akm.vault.index import ROOT_INDEXES
from akm.vault.layers import EVALUATION, INBOX_DAYS, MEMORY, USERS
from akm.vault.listing import scan
from akm.vault.note import is_conflict_copy, stem_of
from akm.vault.vault import Vault
from akm.vault.waiting import waiting_notes

LIMIT = 8000

_FOR_OMISSIONS = 500
_FOR_INDEX = 800  # so that long start files cannot push it out altogether


@dataclass(frozen=True)
class Briefing:
    vault: str
    project: str | None
    text: str
    omitted: list[str]


def brief(vault: Vault, *, project: str | None = None, shared: bool = False) -> Briefing:
    """The same vault gives the same bytes, so that prompt caches hold."""
    memory = sorted(p for p in scan(vault.root, MEMORY).notes if not is_conflict_copy(p))
    personal = _personal_links(vault) if shared else None
    if shared:
        memory = [
            path for path in memory if path != f"{MEMORY}/{vault.settings.roles['preferences']}"
        ]
    context = []
    if project:
        longer = sorted(scan(vault.root, project_folder(vault, project)).notes)
        context = [*project_notes(vault, project), *longer]

    text = f"akm vault: {vault.root}\n{_attention(vault)}"
    text += "Find more with `akm agent search QUERY` and `akm agent show NOTE`.\n"
    omitted = []
    for path in (*memory, *context, *reversed(ROOT_INDEXES)):
        room = _room(text) - (0 if path in ROOT_INDEXES else _FOR_INDEX)
        lines, more = _lines(vault, path, personal)
        heading = f"\n## {path}\n"
        kept = _fitting(lines, room - _size(heading))
        text += heading + "".join(f"{line}\n" for line in kept) if kept else ""
        if more or len(kept) < len(lines):
            omitted.append(f"the rest of {path}" if kept else path)
    return Briefing(str(vault.root), project, text + _naming(omitted), omitted)


def _lines(vault: Vault, path: str, personal: re.Pattern[str] | None) -> tuple[list[str], bool]:
    """A file's lines that say something, and whether it has more than could ever fit."""
    whole = vault.read(path).text
    start = body_offset(whole)
    more = len(whole) - start > 3 * LIMIT
    lines = mask(whole[start : start + 3 * LIMIT]).split("\n")[: -1 if more else None]
    kept = [line for line in lines if line.strip() and not line.startswith("# ")]
    if path in ROOT_INDEXES:  # the start files are printed whole
        kept = _outside_section(kept, MEMORY)
    if personal:
        kept = _without_bullets(kept, personal)
    return [re.sub("^## ", "### ", line) for line in kept], more


def _outside_section(lines: list[str], folder: str) -> list[str]:
    kept, inside = [], False
    for line in lines:
        inside = line.startswith(f"## {folder}") or (inside and line.startswith("- [["))
        kept += [] if inside else [line]
    return kept


def _without_bullets(lines: list[str], unwanted: re.Pattern[str]) -> list[str]:
    bullets = re.split(r"\n(?=\S)", "\n".join(lines)) if lines else []
    return [line for b in bullets if not unwanted.search(fold(b)) for line in b.split("\n")]


def _personal_links(vault: Vault) -> re.Pattern[str]:
    stems = [vault.settings.user, *map(stem_of, scan(vault.root, USERS).notes)]
    return re.compile(
        rf"{USERS}|\[\[(?:[^\]\n]*/)?(?:{'|'.join(re.escape(fold(s)) for s in stems)})[\]#|.]"
    )


def _fitting(lines: list[str], room: int) -> list[str]:
    for count, line in enumerate(lines):
        if (room := room - _size(line) - 1) < 0:
            return lines[:count]
    return lines


def _room(text: str) -> int:
    return LIMIT - _FOR_OMISSIONS - _size(text)


def _size(text: str) -> int:
    """Codex counts bytes and cuts near 10,000, so a Hangul syllable weighs more than a letter."""
    return max(len(text), len(text.encode()) * 5 // 6 + 1) if not text.isascii() else len(text)


def _naming(omitted: list[str]) -> str:
    if not omitted:
        return ""
    named = _fitting([f"{path}," for path in omitted], _FOR_OMISSIONS - 200)
    rest = sorted(
        {p.removeprefix("the rest of ").split("/")[0] + "/" for p in omitted[len(named) :]}
    )
    others = f" and {len(omitted) - len(named)} more files in {', '.join(rest)}" if rest else ""
    return f"\nLeft out for size; read when needed: {' '.join(named).rstrip(',')}{others}.\n"


def _attention(vault: Vault) -> str:
    failures = len(Catalog(vault, under=EVALUATION).open_failures())
    overdue = sum(days > INBOX_DAYS for _, days in waiting_notes(vault))
    audit = last_audit()
    drift = len(audit.get("errors", [])) if audit.get("vault") == str(vault.root) else 0
    counts = {
        "open failures: {} (`akm agent learn list`)": failures,
        "errors in the last audit: {} (tell the user: `akm status`)": drift,
        "overdue in the inbox: {} (tell the user: `akm inbox`)": overdue,
    }
    parts = [wording.format(count) for wording, count in counts.items() if count]
    return f"Needs attention: {'; '.join(parts)}.\n" if parts else ""
