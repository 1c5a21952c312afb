"""What a new vault holds, from `vault-template/`, and the wording of notes that akm starts."""

from functools import cache

from akm import prepared, resources
from akm.vault.layers import (
    ARCHIVE,
    CONSTRAINTS,
    INBOX,
    LAYERS,
    MEMORY,
    PROJECTS,
    SYSTEM,
    USERS,
)
from akm.vault.settings import ROLES, SETTINGS, Settings

ROUTER = f"{SYSTEM}/ROUTER.md"
ENTRY_FILES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")  # for an agent that is started in the vault


def new_vault(settings: Settings, today: str) -> dict[str, str]:
    """Gives the text of every file of a new vault, by its path."""
    base = resources.DATA / "vault-template" / settings.language
    folders = {layer.folder_for(name) for layer in LAYERS.values() for name in layer.types}
    folders |= {INBOX, ARCHIVE, USERS, PROJECTS, CONSTRAINTS}
    files = {f"{folder}/.gitkeep": "" for folder in sorted(folders)}
    for source in sorted(base.rglob("*.md")):
        path = source.relative_to(base).as_posix()
        text = source.read_text(encoding="utf-8").replace("{{user}}", settings.user)
        # In the note templates, {{date}} is left for Obsidian to fill in.
        if "/templates/" not in path:
            text = text.replace("{{date}}", today)
        files[path] = text
    files[SETTINGS] = settings.render()
    files[".gitignore"] = "/.akm/\n/.trash/\n/.obsidian/workspace*.json\n.DS_Store\n"
    return files


def is_optional(path: str) -> bool:
    """Tells whether a file of a new vault is one that an existing vault may do without."""
    return "/templates/" in path or path in ENTRY_FILES


def start_file(language: str, role: str, today: str) -> str:
    """Gives the text with which the start file of a role begins."""
    text = resources.read(f"vault-template/{language}/{MEMORY}/{ROLES[role]}")
    return text.replace("{{date}}", today)


def phrase(language: str, key: str, **values: object) -> str:
    """Gives one of the sentences that akm writes into notes, in the vault's language."""
    return _phrases(language)[key].format(**values)


@cache
def _phrases(language: str) -> dict[str, str]:
    """Loads the wording that akm writes into notes in this language, by the name of each phrase."""
    return prepared.toml(resources.DATA / "vault-template" / language / "phrases.toml")
