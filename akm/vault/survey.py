"""Working out the settings of a vault that akm did not create, from what is in it."""

import getpass
import re
from dataclasses import replace
from pathlib import Path

from akm.text.korean import is_hangul
from akm.vault.git import ignores_notes
from akm.vault.layers import MEMORY, SYSTEM, USERS
from akm.vault.listing import is_note_name
from akm.vault.naming import slug
from akm.vault.settings import ROLES, Settings
from akm.vault.vault import Vault

# In the order in which the roles pick: the most specific first.
_ROLE_WORDS = {
    "failures": "fail|mistake|lesson|pitfall|gotcha|quirk|prevent|error|실패|실수|교훈",
    "projects": "project|active|current|work|프로젝트|진행",
    "preferences": "pref|user|profile|persona|owner|선호|사용자",
    "rules": "rule|operat|constraint|environment|core|agent|규칙|운영|원칙",
}
_LISTS = ("INDEX", "LOG")
_FILE_NAMES = re.compile(r"file ?names?|파일 ?(명|이름)", re.IGNORECASE)
_ENGLISH = re.compile(r"english|ascii|영어|영문", re.IGNORECASE)


def survey(vault: Vault) -> Settings:
    """Works out the language, the user and the start files of a vault that has no `akm.toml`."""
    root = vault.root
    rules = "\n".join(vault.read(f"{SYSTEM}/{name}").text for name in _names(root / SYSTEM))
    korean = sum(map(is_hangul, rules)) > len(rules) / 10
    users = [name[:-3] for name in _names(root / USERS)]
    login = login_handle()
    settings = Settings(
        user=login,
        ascii_names=any(_FILE_NAMES.search(s) and _ENGLISH.search(s) for s in rules.splitlines()),
        roles=_roles(_names(root / MEMORY)),
    )
    if korean:
        settings = replace(settings, language="ko")
    if users and login not in users:
        settings = replace(settings, user=min(users, key=len))
    if _keeps_notes_private(root):
        settings = replace(settings, index="INDEX.local.md")
    return settings


def login_handle() -> str:
    """Gives the user's login name as a file name."""
    try:
        return slug(getpass.getuser())
    except (KeyError, OSError):
        return Settings().user


def _keeps_notes_private(root: Path) -> bool:
    """Tells whether a vault keeps its notes out of git: it has a local index, or ignores them."""
    return (root / SYSTEM / "INDEX.local.md").exists() or ignores_notes(root)


def _roles(files: list[str]) -> dict[str, str]:
    """Gives each role the start file that is named for it, or else the most general one."""
    if not files:
        return ROLES.copy()
    roles: dict[str, str] = {}
    for role, words in _ROLE_WORDS.items():
        free = [name for name in files if name not in roles.values()]
        named = [name for name in free if re.search(words, name, re.IGNORECASE)]
        if named:
            roles[role] = ROLES[role] if ROLES[role] in named else named[0]
    unclaimed = [name for name in files if name not in roles.values()]
    general = roles.get("rules") or (unclaimed or files)[0]
    return {role: roles.get(role, general) for role in ROLES}


def _names(folder: Path) -> list[str]:
    """Lists the file names of the notes directly in a folder, without its index and its log."""
    return sorted(p.name for p in folder.glob("*") if is_note_name(p.name) and p.stem not in _LISTS)
