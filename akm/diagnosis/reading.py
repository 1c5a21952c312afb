"""All that one runtime reads in a folder, with the start pointers, as single statements."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from akm.adapters.block import blanked
from akm.adapters.ledger import Ledger
from akm.adapters.status import Target, status_of
from akm.adapters.stubs import is_stub
from akm.adapters.vaults import session_of
from akm.changes.files import Files
from akm.diagnosis.concerns import Quote
from akm.recall.brief import brief
from akm.runtimes.entries import without_separators
from akm.runtimes.parts import Part, read_part
from akm.runtimes.runtime import Runtime
from akm.secrets import mask
from akm.text import gist, markdown
from akm.text.frontmatter import without_header
from akm.text.remark import without_remarks
from akm.vault.catalog import Catalog
from akm.vault.vault import Vault

_STAMP = r"^(?:[-*+] +)?(?:\W{0,3}\d{4}-\d\d-\d\d\W{0,3}[\s:—–-]+(?!까지))?"
_TRAILERS = re.compile(r"(?: \[\[[^\]\n]*\]\])?(?: \^[\w-]+)?$")


@dataclass(frozen=True)
class Statement:
    """One line, or one bullet or paragraph where that wraps."""

    part: Part
    path: Path
    line: int
    last_line: int
    text: str
    headings: tuple[str, ...]
    arrives: bool
    lead_in: str = ""
    is_item: bool = False  # one that akm added, and so at the end of its list

    @property
    def meaning(self) -> str:
        """With the lead-in that governs it, and without the date that only stamps it."""
        return " ".join(
            filter(None, [gist.plain(self.lead_in).rstrip(":："), re.sub(_STAMP, "", self.text)])
        )

    @property
    def is_index_line(self) -> bool:
        """It sums up another file, and is no rule of its own."""
        return re.match(r"[-*] \[[^\]]*\]\([^():]+\.md\)", self.text) is not None

    @property
    def quote(self) -> Quote:
        return Quote(str(self.path), self.line, mask(self.text))


@dataclass
class Reading:
    runtime: Runtime
    cwd: Path
    vault: Vault | None
    files: Files

    @cached_property
    def parts(self) -> list[Part]:
        """The vault's share comes last: a session reads it once its block has told it to."""
        own = [part for part in self.runtime.load(self.cwd, self.files) if part.label != "skill"]
        return own + (list(self._from_the_vault(self.vault)) if self.vault else [])

    def _from_the_vault(self, vault: Vault) -> Iterator[Part]:
        """The lines behind the brief's preferences and rules. A pin would only repeat one."""
        given = [
            m
            for m in brief(vault, session_of(self.runtime, self.cwd, vault)).given
            if m.line and m.kind in ("preference", "rule", "pin")
        ]
        for path in sorted({memo.path for memo in given}):
            part = read_part(self.files, vault.root / path, "memory", "global")
            starts = {memo.line for memo in given if memo.path == path}
            blocks = markdown.blocks(part.written)
            yield replace(
                part, text="\n".join(block.text for block in blocks if block.line in starts)
            )

    @cached_property
    def statements(self) -> list[Statement]:
        """Those that reach the model, in the order in which they do."""
        return [
            statement
            for part in self.parts
            for statement in statements_in(part)
            if statement.arrives
        ]

    @cached_property
    def catalog(self) -> Catalog | None:
        return Catalog(self.vault) if self.vault else None

    @cached_property
    def is_connected(self) -> bool:
        """Whether a block that loads leads to a vault."""
        return status_of(Target(self.runtime), self.files, Ledger.load(self.files)).loads != "no"

    def is_in_vault(self, path: Path) -> bool:
        return self.vault is not None and path.is_relative_to(self.vault.root)


def statements_in(part: Part) -> Iterator[Statement]:
    if part.path is None:
        return
    text = markdown.without_code_blocks(blanked(part.written, part.path))
    body = without_header(text)
    first = text.count("\n") - body.count("\n") + 1
    unnested = re.sub(r"(?m)^[ \t]+(?=[-*+] )", "", without_separators(body, part.separator))
    blocks, sent = (
        list(markdown.blocks(unnested, first)),
        set(map(str.strip, part.text.split("\n"))),
    )
    lead_ins = {block.lead_in.last_line for block in blocks if block.lead_in}
    for block in blocks:
        lines = block.text.split("\n")
        lead_in = block.lead_in.text.rpartition("\n")[2] if block.lead_in else ""
        whole_lines = not markdown.BULLET.match(block.text) and all(
            s.rstrip()[-1:] in ".!?다요것" for s in lines
        )
        pieces = list(enumerate(lines, block.line)) if whole_lines else [(block.line, block.text)]
        for line, piece in pieces:
            said = _TRAILERS.sub("", " ".join(without_remarks(piece).split())[:2000])
            arrives = (opening := piece.split("\n")[0].strip()) in sent or opening in part.text
            # A lead-in is no rule of its own, and its list would change its meaning without it.
            if len(said) > 5 and not is_stub(piece) and line + piece.count("\n") not in lead_ins:
                yield Statement(
                    part,
                    part.path,
                    line,
                    line + piece.count("\n"),
                    said,
                    block.headings,
                    arrives,
                    lead_in,
                    " ^" in piece[-20:],
                )
