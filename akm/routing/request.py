"""What the router is asked, and what it answers."""

from dataclasses import KW_ONLY, dataclass, field, fields
from typing import Annotated, Literal, NamedTuple

from akm.parameters import ANYONE, Parameter
from akm.vault.audience import Origin, Standing
from akm.vault.catalog import Address
from akm.vault.repositories import Repository

Outcome = Literal["filed", "appended", "duplicate", "inbox", "refused"]


Text = str | None
CUE_HELP = (
    "When it should come up: a few key words, then three requests in English and three in Korean "
    "that the user might type then, in everyday words and mostly not the note's own."
)
AUDIENCE_HELP = "Who may hear it: mine, open, or instances. An agent can only narrow."
TOPIC_HELP = (
    "The situation that it is for, not the answer, in up to 60 characters. "
    "Give none to a preference that holds for any task."
)
_KINDS = (
    "What it is: preference (how to work), user (a fact of their life), procedure, knowledge, "
    "context, evaluation, action, source, or a type."
)


@dataclass(frozen=True)
class RouteOptions:
    """A field here is an option of `route` everywhere: a flag, a batch key, in MCP and in Python."""

    text: Annotated[
        str, Parameter(ANYONE, "What to save, as it should be read later.", form="piped")
    ]
    _: KW_ONLY
    as_: Annotated[Text, Parameter(ANYONE, _KINDS, "LAYER|TYPE")] = None
    title: Annotated[Text, Parameter(ANYONE, "Names the note.")] = None
    description: Annotated[Text, Parameter(ANYONE, "One sentence that helps to find it.")] = None
    project: Annotated[Text, Parameter(ANYONE, "The project that it is true of.", "NAME")] = None
    source: Annotated[Text, Parameter(ANYONE, "Where this original came from.", "URL")] = None
    compiled_from: Annotated[
        Text, Parameter(ANYONE, "The source that it was compiled from.", "NOTE")
    ] = None
    into: Annotated[
        Text, Parameter(ANYONE, "Append it to this note, or to NOTE#Section.", "NOTE")
    ] = None
    supersedes: Annotated[
        Text, Parameter(ANYONE, "Replace this note or item, and archive that.", "NOTE")
    ] = None
    pin: Annotated[bool, Parameter(ANYONE, "Add a pointer that every session reads.")] = False

    when: Annotated[Text, Parameter(ANYONE, CUE_HELP, "CUE")] = None
    global_: Annotated[
        bool, Parameter(ANYONE, "It holds everywhere, not only in this folder's project.")
    ] = False
    audience: Annotated[Text, Parameter(ANYONE, AUDIENCE_HELP, "WHO")] = None
    topic: Annotated[Text, Parameter(ANYONE, TOPIC_HELP, "TEXT")] = None

    def request(self, by: str = "", around: "Around | None" = None) -> "Request":
        """Adds to these options who is calling, and from where."""
        given = {field.name: getattr(self, field.name) for field in fields(RouteOptions)}
        return Request(**given, by=by, around=around)


class Around(NamedTuple):
    """Where the caller stands: the folder's project if the vault knows it, and its repository.

    A repository that holds the vault, the user's home or the runtime's own files counts as none.
    """

    project: str | None
    repository: Repository | None


@dataclass(frozen=True, kw_only=True)
class Request(RouteOptions):
    """A text to file, with its options and with what akm knows of where it came from."""

    file: str | None = None  # where it was read from
    origins: tuple[str, ...] = ()  # where an import found it
    draft: str | None = None  # the file in the inbox that held it, and that goes once it is filed
    by: str = ""  # the runtime that is calling
    around: Around | None = None
    imported: bool = False
    day: str = ""  # when it was first said, if not today
    quote: str = ""  # the user's own words, where a model has worded the text
    standing: Standing | None = None  # its origin and audience, where they are settled already


@dataclass(frozen=True)
class Candidate:
    layer: str
    score: float


@dataclass(frozen=True)
class Similar:
    """A note or item that says much the same, with the options that join or replace it."""

    path: str
    item: str | None
    score: float
    into: str
    supersedes: str
    text: str = ""  # what `supersedes` would retire


@dataclass(frozen=True)
class Conflict:
    path: str
    item: str | None
    text: str


@dataclass(frozen=True)
class Routed:
    """Where a text went, and why. `advice` holds what the caller may want to do next."""

    outcome: Outcome
    layer: str | None = None
    type: str | None = None
    path: str | None = None
    item: str | None = None
    pointer: str | None = None
    confidence: float | None = None
    candidates: list[Candidate] = field(default_factory=list)
    reasons: list[str] = field(default_factory=list)
    similar: list[Similar] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)  # older ones with its cue, then this
    project: str | None = None
    origin: Origin | None = None
    audience: str | None = None

    @property
    def address(self) -> Address:
        """Where the text is. A text that was refused has no address."""
        return Address.of_item(self.path or "", self.item)
