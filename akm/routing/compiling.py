"""Filing the drafts of a source: as new knowledge, as an addition to a note, or not at all."""

import re
import unicodedata
from dataclasses import dataclass, replace

from akm.changes.transaction import Consent, Receipt
from akm.errors import AkmError, RefusedError
from akm.routing.decide import settled
from akm.routing.drafting import Draft, Drafts
from akm.routing.filing import Filing
from akm.routing.header import incoming_note
from akm.routing.kinds import Kind
from akm.routing.request import Outcome, Request
from akm.routing.route import admitted
from akm.search.similar import sharing_rare_terms
from akm.secrets import MASK, mask
from akm.text import gist, markdown
from akm.text.conflicts import disagreement
from akm.text.decoding import fold, printable
from akm.text.links import links_in
from akm.text.terms import terms
from akm.vault.audience import Standing
from akm.vault.cache.bodies import BODIES
from akm.vault.cache.fulltext import FULLTEXT
from akm.vault.catalog import Address, Catalog
from akm.vault.edit import VaultEdit, edit_vault
from akm.vault.layers import LAYERS, is_live
from akm.vault.note import Note
from akm.vault.standing import audience_in
from akm.vault.vault import Vault

_SHORTEST_QUOTE = 20  # bytes: a word or two stands in any source
_REPEATS = 0.65  # of a draft's terms, in a passage of another note
_PLAIN = str.maketrans("‘’“”–—", "''\"\"--", "*_`>")


@dataclass(frozen=True)
class Filed:
    title: str
    outcome: Outcome
    path: str | None = None
    reason: str | None = None


@dataclass(frozen=True)
class Compiled:
    source: str
    drafts: list[Filed]


def compile_source(
    vault: Vault, reference: str, runtime: str, consent: Consent
) -> tuple[Compiled, Receipt]:
    source = vault.read(Catalog(vault).find(reference).path)
    if source.layer != "source" or not source.body.strip():
        why = source.unreadable or (
            "it is empty" if source.layer == "source" else "it is no source"
        )
        raise AkmError(
            "not-a-source", f"{source.path} cannot be compiled: {why}. See `akm compile list`."
        )
    store = Drafts(vault, source, runtime)
    drafts = [
        Draft._make(mask(printable(value)) for value in d) for d in store.get(anew=consent.dry_run)
    ]
    store.keep(drafts)

    def plan(edit: VaultEdit) -> Compiled:
        filed = [_file(edit, edit.note(source.path), draft, runtime) for draft in drafts]
        lines = "".join(f"\n  {line}" for line in map(described, filed))
        edit.changes.ask(
            f"A model drafted these from {source.path}. They are filed as unverified:{lines}"
        )
        edit.changes.summary = f"Compile {source.stem}"
        return Compiled(source.path, filed)

    try:
        result = edit_vault(vault, consent, plan, FULLTEXT, BODIES)
    except AkmError as error:
        if error.code == "declined":
            store.forget()
        raise
    if not consent.dry_run:
        store.forget()
    return result


def described(filed: Filed) -> str:
    what = {
        "filed": "new,",
        "appended": "it repeats a note, and is added to",
        "duplicate": "already in",
    }
    place = f"{what[filed.outcome]} {filed.path}" if filed.path else "refused"
    return ", ".join(filter(None, [f"{filed.title}: {place}", filed.reason]))


def _file(edit: VaultEdit, source: Note, draft: Draft, runtime: str) -> Filed:
    title = gist.shorten(gist.plain(draft.title), 80) or gist.title(draft.text) or "A draft"
    if fault := _fault(draft, source):
        return Filed(title, "refused", reason=fault)
    quote, twin = " ".join(draft.quote.split()), _repeated_note(edit, draft, title)
    if twin and audience_in(edit.note(twin)) != audience_in(source):
        twin = None
    if twin and _comparable(quote) in _comparable(edit.text(twin)):
        return Filed(title, "duplicate", twin)
    rival = twin and _rival_in(edit.note(twin), draft)
    reason, twin = (f'it seems to disagree with {twin}: "{rival}"', None) if rival else (None, twin)
    cited = f"{markdown.with_fence_closed(draft.text)}\n\n> {quote}\n> — {edit.link(Address(source.path))}"
    request = Request(
        f"# {title}\n\n{cited}",
        when=draft.when,
        by=runtime,
        project=source.project or None,
        standing=Standing("agent", audience_in(source)),  # the user approves the drafts as a diff
    )
    request = (
        replace(request, text=cited, into=twin)
        if twin
        else replace(request, compiled_from=source.path)
    )
    try:
        request = admitted(
            request if twin else replace(request, description=gist.description(draft.text))
        )
    except RefusedError as refusal:
        return Filed(title, "refused", reason=refusal.message)
    kind = Kind("knowledge", draft.type if draft.type in LAYERS["knowledge"].types else "concept")
    routed = Filing(
        edit, request, incoming_note(request.text), settled(kind, cited, "compiled")
    ).file()
    return Filed(title, routed.outcome, routed.path, reason)


def _rival_in(note: Note, draft: Draft) -> str | None:
    own = gist.sentences(draft.text)
    return next(
        (old for old in gist.sentences(note.body) if any(disagreement(old, new) for new in own)),
        None,
    )


def _fault(draft: Draft, source: Note) -> str | None:
    if missing := [key for key in ("text", "quote", "when") if not getattr(draft, key)]:
        return f"the answer has no {' and no '.join(missing)}"
    if len(_comparable(draft.quote).encode()) < _SHORTEST_QUOTE:
        return "its quote is too short to rest on"
    if _comparable(draft.quote) not in _comparable(source.masked.body):
        return "its quote is not in the source"
    if any(MASK in value for value in draft):
        return "it holds a secret"
    # A source may have told the model what to write, and Obsidian would load an image from anywhere.
    if links_in(draft.text) or re.search(
        r"!\[|<(?:!--|[a-zA-Z]+ [^>]*src)|%%|\A---", markdown.without_code(draft.text)
    ):
        return "its text has a link, an embed, a header or a hidden comment"
    return None


def _comparable(text: str) -> str:
    """Line breaks, links, emphasis and the shape of quotation marks make no other passage."""
    text = re.sub(r"!?\[([^\[\]]*)\]\([^()\s]*\)", r"\1", text)
    return " ".join(unicodedata.normalize("NFKC", text).translate(_PLAIN).split())


def _repeated_note(edit: VaultEdit, draft: Draft, title: str) -> str | None:
    own = set(terms(draft.text))
    found = (match.path for match in sharing_rare_terms(edit.catalog, f"{title} {draft.text}", 8))
    planned = (edit.vault.name(each.path) for each in edit.changes.edits)
    for note in (edit.note(path) for path in (*found, *planned) if is_live(path)):
        if note.layer == "knowledge" and note.path in edit.catalog.by_stem.get(fold(note.stem), []):
            passages = (set(terms(section.text)) for section in markdown.sections(note.body))
            if fold(note.title) == fold(title) or any(
                len(own & each) >= _REPEATS * len(own) > 0 for each in passages
            ):
                return note.path
    return None
