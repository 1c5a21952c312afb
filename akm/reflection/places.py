"""The project in which a session ran, which the vault may not know yet."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from akm.changes.files import DISK, real
from akm.routing.ties import claim, project_for, project_for_folder
from akm.runtimes.runtime import Runtime
from akm.vault.audience import Listener, Standing
from akm.vault.cache.memo_store import fresh_memos
from akm.vault.edit import VaultEdit
from akm.vault.instances import blocks_of
from akm.vault.layers import PROJECTS
from akm.vault.projects import projects_at, with_named
from akm.vault.repositories import repository_at
from akm.vault.vault import Vault


class Place(NamedTuple):
    """Where a session ran: in `projects`, the innermost first, or else in a `folder` that has none yet.

    The home folder, the vault and an assistant's own workspace are neither.
    """

    projects: tuple[str, ...] = ()
    folder: Path | None = None

    @property
    def title(self) -> str:
        """The name that a model is told. It is empty outside any project."""
        if self.folder:
            return self.folder.name
        return next(iter(self.projects), "")

    @property
    def scope(self) -> str:
        """What stands for its project in a `Standing`, even before that project is made."""
        if self.folder:
            return str(self.folder)
        return self.title

    def has(self, standing: Standing) -> bool:
        """Tells whether a note of this standing is for this place's project, or for all."""
        return Listener(projects=(*self.projects, self.scope)).hears(standing)

    def project_in(self, edit: VaultEdit) -> str:
        """Names its project, which is made if need be. It is empty where none can be made."""
        if self.folder is None:
            return self.title
        repository = repository_at(self.folder)
        if repository:
            project = project_for(edit, repository)
            claim(edit, project, repository, repository.tree)
            return project
        if not edit.vault.listener.is_user:  # only the user ties a plain folder
            return ""
        edit.reach_outside()
        return project_for_folder(edit, self.folder)


class Places:
    """Finds the place of each folder in which one instance's sessions ran."""

    def __init__(self, vault: Vault, runtime: Runtime) -> None:
        self._vault = vault
        self._runtime = runtime
        self.of = cache(self._find)

    def _find(self, cwd: str) -> Place:
        """Works out the place of a folder, as a transcript names it."""
        if not Path(cwd).is_absolute() or "\0" in cwd:
            return Place()
        folder = real(Path(cwd))
        here = projects_at(folder, self._vault.root, lambda: fresh_memos(self._vault, PROJECTS))
        blocks = blocks_of(self._runtime.label.lower(), folder)
        of_instance = next((each.project for each in blocks if not each.folder), None)
        projects = with_named(of_instance, here)
        if projects:
            return Place(projects)
        repository = repository_at(folder)
        if repository and not self._holds_no_project(repository.checkout):
            return Place(folder=repository.checkout)
        if repository or self._runtime.definition.assistant or self._holds_no_project(folder):
            return Place()
        return Place(folder=folder)

    def _holds_no_project(self, folder: Path) -> bool:
        """Tells whether a folder holds the vault, the user's home or the runtime's own files."""
        own = (self._vault.root, Path.home(), self._runtime.entry_file(DISK).parent)
        return any(real(each).is_relative_to(folder) for each in own)
