"""Where the context of the user, and of each project, is kept."""

from akm.text.decoding import fold
from akm.vault.layers import PROJECTS, USERS
from akm.vault.naming import slug
from akm.vault.vault import Vault


def user_note(vault: Vault) -> str:
    """Gives the path of the note that collects the user's preferences."""
    return f"{USERS}/{vault.settings.user}.md"


def project_folder(vault: Vault, name: str) -> str:
    """Gives the folder that holds a project's longer notes."""
    return f"{PROJECTS}/{slug(name, ascii_only=vault.settings.ascii_names)}"


def project_notes(vault: Vault, name: str) -> list[str]:
    """Lists the paths that a project's own note may have. The last is for when the usual one is taken."""
    folder = project_folder(vault, name)
    by_hand = (p for p in (vault.root / PROJECTS).glob("*.md") if slug(fold(p.stem)) == slug(name))
    found = sorted(f"{PROJECTS}/{path.name}" for path in by_hand)
    return list(dict.fromkeys([*found, f"{folder}.md", f"{folder}-project.md"]))
