"""What an operation is: a dataclass of its parameters, that can run for any caller."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, ClassVar, NamedTuple

from akm.config import Config
from akm.errors import RefusedError
from akm.parameters import ANYONE, NOBODY, USER, Callers, Parameter
from akm.secrets import allowing
from akm.vault.audience import ANY_AGENT, THE_USER, Listener
from akm.vault.instances import blocks_of, listener_for
from akm.vault.projects import projects_at, with_named
from akm.vault.repositories import repository_at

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
        self.shared = False
        self.claimed = ""  # the instance that an agent says it is
        self.client = ""  # the name that an MCP client gave
        self.served = ""  # the instance, and the project, that an MCP server was started for
        self.project: str | None = None
        self.config = Config()
        allowing.set(self.config)

    @property
    def whole_vault(self) -> "Vault":
        """The vault with all its notes, for a command that looks after it."""
        from akm.vault.opening import open_for_agent, open_vault

        if self.who is Callers.USER:
            vault = open_vault(self.config, self.vault_folder)
        else:
            vault = open_for_agent(self.config, self.vault_folder, self.listener.instance)
        if not vault.settings.is_outdated or (self.dry_run and self.is_person):
            return vault
        from akm.migrations.format_2 import upgraded

        return upgraded(vault, for_agent=not self.is_person)

    @cached_property
    def vault(self) -> "Vault":
        """The vault as the caller may hear it."""
        return self.view()

    def view(
        self,
        project: str | None = None,
        *,
        shared: bool = False,
        for_: str | None = None,
        as_session: bool = False,
    ) -> "Vault":
        """The vault as the caller may hear it, with the options of a command that reads.

        `as_session` gives the user what any of their sessions would get, and not everything.
        """
        listener = self._standing_in_for(for_) if for_ else self.listener
        if listener.is_user and (shared or as_session):
            listener = ANY_AGENT
        listener = listener._replace(in_group=listener.in_group or shared, projects=None)
        vault = self.whole_vault.heard_by(listener)
        if project:
            from akm.vault.project_names import refuse_a_slip

            refuse_a_slip(vault, project, meant=self.projects_here(vault))
        if listener.is_user:
            return vault
        projects = with_named(project, self.projects_here(vault))
        # The user's own commands cover all projects, wherever no repository narrows them.
        is_users_command = self.who is Callers.USER and not (
            for_ or as_session or listener.in_group
        )
        if is_users_command and not projects and repository_at(Path.cwd()) is None:
            return vault
        return vault.heard_by(listener.working_on(projects))

    @cached_property
    def listener(self) -> Listener:
        """Who is calling, in whatever project."""
        from akm.operations.calling import agent_listener

        if self.is_person:
            return THE_USER
        is_mcp = self.who is Callers.MCP
        return agent_listener(
            self.served, self.client, self.claimed, shared=self.shared, by_mcp=is_mcp
        )

    @property
    def consent(self) -> "Consent":
        from akm.changes.transaction import Consent

        return Consent(self.dry_run, self.yes)

    @cached_property
    def runtime(self) -> str:
        """The name of the runtime that is calling. Empty for a person."""
        from akm.runtimes.definition import calling_runtimes

        names = [self.served, *calling_runtimes(self.client), self.claimed]
        return next(filter(None, names), "").partition(":")[0]

    @property
    def is_person(self) -> bool:
        """Not at the agents' door, and not in a runtime's shell."""
        return self.who is Callers.USER and not self.runtime

    def projects_here(self, vault: "Vault", folder: Path | None = None) -> tuple[str, ...]:
        """The projects of a folder, or the one that the listener's instance is tied to."""
        from akm.vault.cache.memo_store import fresh_memos
        from akm.vault.layers import PROJECTS

        folder = folder or Path.cwd()
        here = projects_at(folder, vault.root, lambda: fresh_memos(vault, PROJECTS))
        blocks = blocks_of(vault.listener.instance, folder)
        of_instance = next((each.project for each in blocks if not each.folder), None)
        return with_named(self.project or of_instance, here)

    def around(self, vault: "Vault") -> "Around":
        from akm.operations.calling import own_folders
        from akm.routing.request import Around

        repository = repository_at(Path.cwd())
        not_projects = (vault.root, Path.home(), *own_folders(self.runtime))
        if repository and any(each.is_relative_to(repository.checkout) for each in not_projects):
            repository = None
        return Around(next(iter(self.projects_here(vault)), None), repository)

    def _standing_in_for(self, name: str) -> Listener:
        from akm.runtimes.registry import select_one

        if not self.is_person:
            raise RefusedError("user-only", "--for is the user's. Leave it out to get your own.")
        runtime = select_one(name)
        if blocks := blocks_of(runtime.label, Path.cwd()):
            self.vault_folder = self.vault_folder or Path(blocks[0].vault)
        return listener_for([runtime.full_name], Path.cwd(), shared=False)

    @property
    def chooser(self) -> "Settle | None":
        """Asks the person what a text is, where there is one."""
        return None

    def piped(self) -> bytes | None:
        """What came on stdin. None where there is no such thing, and `-` is only a hyphen."""
        return None


Shared = Annotated[bool, Parameter(ANYONE, "For a group chat: only what the user has opened.")]
For = Annotated[str | None, Parameter(USER, "Exactly what this instance gets.", "RUNTIME")]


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
