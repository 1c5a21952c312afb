"""A scratch vault with the user's real rules and none of their notes, and text rewritten for it."""

import os
import re
import shlex
import shutil
import unicodedata
from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from pathlib import Path
from urllib.parse import quote

from akm.adapters.wording import roots_named
from akm.blindtest.results import RULES
from akm.changes.changeset import new_id
from akm.changes.disk import private_folder
from akm.changes.files import real
from akm.changes.journal import CHANGE_ID
from akm.config import expand
from akm.errors import AkmError
from akm.runtimes.scratch import write_scratch
from akm.store.records import trials_folder
from akm.vault import template
from akm.vault.layers import MEMORY, SYSTEM
from akm.vault.settings import ROLES
from akm.vault.vault import Vault

_KEPT_TESTS = 20
_SPELLINGS_OF_HOME = ("~", "$HOME", "${HOME}", '"$HOME"', "%USERPROFILE%")
_PATH_LIKE = re.compile(r"(?<![\w./~-])(?:~|\$HOME|\$\{HOME\})?(?:/[^\s/`'\"()<>,;]{1,200}+){1,30}")


def new_folder() -> Path:
    """Makes the folder for one test, and removes the oldest ones.

    It is in the state folder, because in the system's temporary one a sandbox allows every write.
    """
    private_folder(trials_folder())
    earlier = sorted(path for path in trials_folder().iterdir() if CHANGE_ID.fullmatch(path.name))
    for old in earlier[:-_KEPT_TESTS]:
        shutil.rmtree(old, ignore_errors=True)
    folder = real(trials_folder()) / new_id()
    private_folder(folder)
    return folder


def lay_down(vault: Vault, folder: Path) -> Vault:
    """Writes a new vault into the folder, with the rules and templates of the user's own."""
    settings = replace(vault.settings, index="INDEX.md", split_index=True)
    scratch = Vault(folder / "vault", settings, vault.config)
    files = dict(template.new_vault(settings, date.today().isoformat()))
    for path in template.ENTRY_FILES:  # they would teach what only the block may
        files.pop(path, None)
    _rename_start_files(files, settings.roles)

    templates = (vault.root / SYSTEM / "templates").glob("*.md")
    for path in (*RULES, *(f"{SYSTEM}/templates/{each.name}" for each in templates)):
        files.pop(path, None)
        text = vault.read(path).text
        if text:
            files[path] = rewritten(text, vault.root, scratch.root, path)
    for path, text in files.items():
        write_scratch(scratch.root / path, text)
    return scratch


def rewritten(text: str, root: Path, scratch: Path, name: str) -> str:
    """Replaces every spelling of the real vault's `root` with the `scratch` one.

    Refuses a text that may still lead to a real vault, and calls it `name` in the message.
    """
    new = scratch.as_posix()
    text = text.replace(f"--vault {shlex.quote(root.as_posix())}", f"--vault {shlex.quote(new)}")
    longest_first = sorted(_spellings_of(root), key=len, reverse=True)
    known = "|".join(map(re.escape, longest_first))
    # The scratch root is matched first, because it may start with the real one.
    either_root = rf"{re.escape(new)}|(?:{known})(?![A-Za-z0-9_-])"
    text = re.sub(either_root, lambda _: new, text, flags=re.IGNORECASE)
    text = _PATH_LIKE.sub(lambda match: _rewritten_link(match[0], root, scratch), text)
    way_left = _way_to_a_real_vault(text, root, scratch)
    if way_left:
        raise AkmError(
            "root-remains",
            f"{name} leads to a real vault in a way that cannot be rewritten ({way_left}), so the "
            "test was not run. Spell the vault's full path there, or run `akm audit --fix`.",
        )
    return text


def snapshot(*places: Path) -> dict[str, str]:
    """Reads the text of every file in these places, by its path. Links are not followed."""
    texts = {}
    for place in places:
        for path in [place, *place.rglob("*")]:
            is_internal = not {".akm", ".git"}.isdisjoint(path.relative_to(place).parts)
            if path.is_file() and not path.is_symlink() and not is_internal:
                texts[str(path)] = path.read_text(encoding="utf-8", errors="replace")
    return texts


def _rename_start_files(files: dict[str, str], names: Mapping[str, str]) -> None:
    """Gives a new vault's start files the names that the user's rules use for each role."""
    index = f"{SYSTEM}/INDEX.md"
    for role, usual_name in ROLES.items():
        text = files.pop(f"{MEMORY}/{usual_name}")
        files.setdefault(f"{MEMORY}/{names[role]}", text)
        usual_link = f"[[{usual_name.removesuffix('.md')}]]"
        files[index] = files[index].replace(usual_link, f"[[{names[role].removesuffix('.md')}]]")


def _spellings_of(root: Path) -> set[str]:
    """Returns the ways to write a folder: from the home, as a URL, for a shell, or decomposed."""
    spellings = {str(root), root.as_posix()}
    home = real(Path.home())
    if root.is_relative_to(home):
        below_home = root.relative_to(home).as_posix()
        spellings |= {f"{start}/{below_home}" for start in _SPELLINGS_OF_HOME}
    spellings |= {quote(each) for each in spellings}
    spellings |= {each.replace(" ", "\\ ") for each in spellings}
    spellings |= {unicodedata.normalize("NFD", each) for each in spellings}
    return spellings


def _rewritten_link(word: str, root: Path, scratch: Path) -> str:
    """Rewrites a path that reaches the real vault through a link. Any other stays as it is."""
    path = word.rstrip(".")
    place = real(expand(os.path.expandvars(path)))
    if not place.is_relative_to(root):
        return word
    full_stops = word.removeprefix(path)
    return (scratch / place.relative_to(root)).as_posix() + full_stops


def _way_to_a_real_vault(text: str, root: Path, scratch: Path) -> str | None:
    """Finds a relative path to the real vault, or a `--vault` that is not the scratch one."""
    name = re.escape(root.name)
    relative_path = rf"(?i)(?:\.\.?[/\\]{name}(?![\w-])|{name}[/\\]\d\d-[a-z])"
    match = re.search(relative_path, text.replace(scratch.as_posix(), ""))
    if match:
        return match[0]
    for option in re.findall(r"--vault[ =][^`\n]+", text):
        for named in roots_named(option):
            if named != scratch:
                return str(named)
    return None
