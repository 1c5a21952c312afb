"""Which projects a folder belongs to.

The evidence is a tie that the user made on this machine, or a repository that a project's note
lists. A repository's name and its files are no evidence, because a stranger chooses those.
"""

from collections.abc import Callable, Iterator
from pathlib import Path

from akm.store.lookups import ties
from akm.vault.cache.memos import Memos
from akm.vault.naming import project_key
from akm.vault.repositories import Repository, repository_at

NOT_BELOW = "/."  # ends the folder of a tie that does not hold in the repositories inside it


def projects_at(folder: Path, root: Path, memos: Callable[[], Memos | None]) -> tuple[str, ...]:
    """Lists the projects of a folder and of all the folders around it, the innermost first.

    `memos` is asked only inside a repository, other than the vault's own at `root`.
    """
    tied = ties()
    repositories = [each for each in _repositories_around(folder) if each.checkout != root]
    claims = {}
    if repositories:
        claims = _claims(tied, memos())
    found = []
    for place in (folder, *folder.parents):
        found.append(tied.get(str(place)))
        if not repositories or place.is_relative_to(repositories[0].tree):
            found.append(tied.get(f"{place}{NOT_BELOW}"))
        repository = next((each for each in repositories if place.is_relative_to(each.tree)), None)
        if repository:
            in_main_checkout = repository.checkout / place.relative_to(repository.tree)
            found.append(tied.get(str(in_main_checkout)))
            found.append(_claimant(repository, place, claims))
    by_key: dict[str, str] = {}
    for name in filter(None, found):
        by_key.setdefault(project_key(name), name)
    return tuple(by_key.values())


def with_named(project: str | None, here: tuple[str, ...]) -> tuple[str, ...]:
    """Gives the projects of a call that may name one. Naming one of the folder's keeps those around it."""
    if not project:
        return here
    keys = [project_key(name) for name in here]
    if project_key(project) in keys:
        return here[keys.index(project_key(project)) :]
    return (project,)


def claim_on(repository_name: str, repository: Repository, folder: Path) -> str:
    """Spells a repository, or a package in it, as a project's note lists it."""
    if folder == repository.tree:
        return repository_name
    return f"{repository_name}//{folder.relative_to(repository.tree).as_posix()}"


def _repositories_around(folder: Path) -> Iterator[Repository]:
    """Yields the repository that a folder is in, and then each that holds that one."""
    repository = repository_at(folder)
    while repository:
        yield repository
        if repository.tree == repository.tree.parent:
            return
        repository = repository_at(repository.tree.parent)


def _claims(tied: dict[str, str], memos: Memos | None) -> dict[str, str]:
    """Maps each repository that is known to its project. A tied clone speaks for its other clones."""
    claims = {}
    for folder, project in tied.items():
        repository = Path(folder, ".git").exists() and repository_at(Path(folder))
        if repository:
            claims[repository.names[0]] = project
    if memos:
        claims |= {claim: project for project, claim in memos.repositories()}
    return claims


def _claimant(repository: Repository, folder: Path, claims: dict[str, str]) -> str | None:
    """Finds the project that lists this folder.

    A clone that is found by its main remote keeps that name, for when the remote changes. Another
    remote, such as a fork's `upstream`, counts only while it is there.
    """
    if not claims:
        return None
    former = repository.former_names()
    for name in (*repository.names, *former):
        project = claims.get(claim_on(name, repository, folder))
        if project and name == repository.names[0] and name not in former:
            repository.remember([*former, name])
        if project:
            return project
    return None
