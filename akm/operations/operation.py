"""What an operation is: a dataclass of its parameters, that can run for any caller."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, ClassVar, NamedTuple

from akm.config import Config
from akm.parameters import ANYONE, NOBODY, Callers, Parameter
from akm.text.secrets import allowing

if TYPE_CHECKING:
    from akm.changes.transaction import Consent, Receipt
    from akm.routing.request import Around
    from akm.routing.route import Settle
    from akm.vault.vault import Vault


class Caller:
    """One call, with the options that every command has. The command line adds a terminal."""

    def __init__(self, who: Callers, vault_folder: Path | None = None) -> None:
        self.who, self.vault_folder = who, vault_folder
        self.dry_run = self.yes = self.json = False
        self.project: str | None = None  # what an MCP server was started with
        self.shared = False
        self.client = ""  # the name that an MCP client gave
        self.config = Config()
        allowing.set(self.config)

    @property
    def vault(self) -> "Vault":
        from akm.vault.opening import open_registered, open_vault

        opener = open_vault if self.who is Callers.USER else open_registered
        return opener(self.config, self.vault_folder)

    @property
    def consent(self) -> "Consent":
        from akm.changes.transaction import Consent

        return Consent(self.dry_run, self.yes)

    @property
    def runtime(self) -> str:
        """The one that is calling. Empty for a person."""
        from akm.runtimes.definition import calling_runtime

        return calling_runtime(self.client)

    @property
    def is_person(self) -> bool:
        """Not at the agents' door, and not in a runtime's shell."""
        return self.who is Callers.USER and not self.runtime

    def project_here(self, vault: "Vault", folder: Path | None = None) -> str | None:
        from akm.vault.cache.memo_store import fresh_memos
        from akm.vault.layers import PROJECTS
        from akm.vault.projects import project_at

        return self.project or project_at(
            folder or Path.cwd(), vault.root, lambda: fresh_memos(vault, PROJECTS)
        )

    def around(self, vault: "Vault") -> "Around":
        from akm.routing.request import Around
        from akm.vault.projects import repository_at

        return Around(self.project_here(vault), repository_at(Path.cwd()))

    @property
    def chooser(self) -> "Settle | None":
        """Asks the person what a text is, where there is one."""
        return None

    def piped(self) -> bytes | None:
        """What came on stdin. None where there is no such thing, and `-` is only a hyphen."""
        return None


Shared = Annotated[bool, Parameter(ANYONE, "Leave out personal context, for a group chat.")]


class Reply(NamedTuple):
    """`lines` are for a terminal. The keys of all `results`, and of the receipt, are the JSON."""

    lines: Iterable[str]
    results: tuple[object, ...]
    receipt: "Receipt | None" = None
    failed: bool = False


class Operation(ABC):
    """A subclass's docstring is its help: a sentence, then a paragraph of examples."""

    callers: ClassVar[Callers] = ANYONE
    writers: ClassVar[Callers] = NOBODY  # those who can change files with it
    advice: ClassVar[str] = ""  # what a model is told beside that sentence

    @abstractmethod
    def run(self, caller: Caller) -> Iterator[Reply]: ...


class Group(NamedTuple):
    """Subcommands on the command line. In MCP, one tool with an `action`."""

    help: str
    actions: dict[str, type[Operation]]
    advice: str = ""
    usual: str = ""  # the action whose name may be left out
