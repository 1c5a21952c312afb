"""Where a call comes from: the projects and the repository of the current folder."""

from pathlib import Path
from typing import TYPE_CHECKING

from akm.changes.files import DISK, real
from akm.runtimes.definition import definitions
from akm.vault.instances import blocks_of
from akm.vault.projects import projects_at, with_named
from akm.vault.repositories import repository_at

if TYPE_CHECKING:
    from akm.calling.caller import Caller
    from akm.routing.request import Around
    from akm.vault.vault import Vault


def projects_here(caller: "Caller", vault: "Vault", folder: Path | None = None) -> tuple[str, ...]:
    """Finds the projects of a folder, or the one that the caller's instance is tied to."""
    from akm.vault.cache.memo_store import fresh_memos
    from akm.vault.layers import PROJECTS

    folder = folder or Path.cwd()
    here = projects_at(folder, vault.root, lambda: fresh_memos(vault, PROJECTS))
    blocks = blocks_of(vault.listener.instance, folder)
    of_instance = next((each.project for each in blocks if not each.folder), None)
    return with_named(caller.project or of_instance, here)


def around(caller: "Caller") -> "Around":
    """Finds the project and the repository for which the caller would save a text."""
    from akm.routing.request import Around

    vault = caller.vault
    repository = repository_at(Path.cwd())
    not_projects = (vault.root, Path.home(), *_own_folders(caller.identity.runtime))
    if repository and any(each.is_relative_to(repository.checkout) for each in not_projects):
        repository = None
    project = next(iter(projects_here(caller, vault)), None)
    return Around(project, repository)


def _own_folders(runtime_name: str) -> list[Path]:
    """Lists the folders of an assistant's own files. They are no project, even if kept in git."""
    from akm.runtimes.registry import all_runtimes

    definition = definitions().get(runtime_name)
    if definition is None or not definition.assistant:
        return []
    own = [runtime for runtime in all_runtimes() if runtime.name == runtime_name]
    return [real(runtime.entry_file(DISK).parent) for runtime in own]
