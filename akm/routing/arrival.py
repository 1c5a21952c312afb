"""What is known of a text that is being filed: from the caller's options, or else from its own header."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath

from akm.errors import RefusedError
from akm.routing.decide import Decision
from akm.routing.header import known_fields
from akm.routing.request import Request
from akm.routing.standing import standing_for
from akm.text import gist
from akm.text.frontmatter import Value
from akm.text.remark import Remark, as_cue, as_quote, as_topic
from akm.vault.audience import Standing, covers, lowest
from akm.vault.catalog import Address
from akm.vault.edit import VaultEdit
from akm.vault.note import Note
from akm.vault.sources import provenance
from akm.vault.standing import AUDIENCE, ORIGIN, QUOTE, TOPIC, fields_for, stored_origin

KEPT_BY_AN_ITEM = ("akmReceived", "akmProject", "akmWhen", "akmBy", ORIGIN, AUDIENCE, TOPIC, QUOTE)


@dataclass
class Arrival:
    """One text on its way into the vault. `advice` collects what the reply will tell the caller."""

    edit: VaultEdit
    request: Request
    incoming: Note
    decision: Decision
    extra_fields: dict[str, Value] = field(default_factory=dict)
    advice: list[str] = field(default_factory=list)

    @property
    def body(self) -> str:
        """The text without its header, and without blank lines at either end."""
        return self.incoming.body.strip("\n")

    @property
    def project(self) -> str:
        """The text's project: from the caller, else the router, else its header, if any."""
        return self.request.project or self.decision.project or self.incoming.get("akmProject")

    @property
    def cue(self) -> str:
        """The words that say when to recall the text: from `--when`, or else from its header."""
        return as_cue(self.request.when or self.incoming.get("akmWhen"))

    @property
    def by(self) -> str:
        """The runtime that wrote it, as one word. It is empty for the user."""
        return self.request.by or "-".join(as_cue(self.incoming.get("akmBy")).split())

    @property
    def topic(self) -> str:
        """The topic to file the text under: from `--topic`, or else from its header."""
        return as_topic(self.request.topic or self.incoming.get(TOPIC))

    @property
    def title(self) -> str:
        """The title that was given, else its file's name if it has no heading, else its first words."""
        named = self.request.title or self.incoming.get("title")
        if not named and self.request.file and not self.body.lstrip().startswith("#"):
            named = PurePath(self.request.file).stem
        return named or gist.title(self.body)

    @property
    def description(self) -> str:
        """The description that was given, or else one drawn from its opening."""
        given = self.request.description or known_fields(self.incoming).get("description")
        return " ".join(str(given or "").split()) or gist.description(self.body or self.title)

    @cached_property
    def standing(self) -> Standing:
        """Its origin, audience and project."""
        placed = standing_for(self.edit, self.request, self.incoming, self.decision, self.project)
        self.advice += placed.advice
        return placed.standing

    @property
    def remark(self) -> Remark:
        """The hidden comment that it gets as an item."""
        return Remark(
            self.request.day or self.edit.today,
            self.by,
            cue=self.cue,
            imported=self.request.imported,
            origin=stored_origin(self.standing.origin, self.by),
            topic=self.topic,
            quote=self.request.quote,
        )

    @property
    def needs_own_note(self) -> bool:
        """Whether it has something that an item has no header for, such as a source or unknown keys."""
        request = self.request
        if set(self.incoming.header.fields) - {"description", *KEPT_BY_AN_ITEM}:
            return True
        if request.source or request.compiled_from or request.origins or not self.body.strip():
            return True
        return self.standing.origin == "outside" and not self.standing.is_kept

    def own_fields(self) -> dict[str, Value]:
        """Gives the header fields that it has as a note, beyond those that every note has."""
        request = self.request
        fields: dict[str, Value] = {
            "title": request.title,
            "sourcePath": request.source,
            "akmProject": self.project,
            "akmWhen": self.cue,
            "akmBy": self.by,
            TOPIC: self.topic,
            QUOTE: as_quote(request.quote),
            "akmBranch": self._branch(),
            **fields_for(self.standing, self.by),
        }
        if request.compiled_from:
            fields |= provenance(self.edit, request.compiled_from)
        fields["akmOrigins"] = list(request.origins)
        return {key: value for key, value in fields.items() if value} | self.extra_fields

    def checked(self, address: Address) -> Address:
        """Reads back what was planned, and refuses it if a trick in the text has raised its standing."""
        stored = self.edit.standing(address)
        is_raised = lowest(stored.origin, self.standing.origin) != stored.origin
        is_widened = not covers(self.standing.audience, stored.audience)
        is_lost = address.item and not self.edit.item(address)
        if is_raised or is_widened or is_lost:
            raise RefusedError(
                "frontmatter-invalid",
                "The text was not saved: its header or a comment in it imitates akm's own record. "
                "Take that out, or put it in a code block.",
            )
        return address

    def _branch(self) -> str | None:
        """Gives the branch that the caller is on, for a handoff."""
        kind = self.decision.kind
        around = self.request.around
        if kind and kind.variety == "handoff" and around and around.repository:
            return around.repository.branch
        return None
