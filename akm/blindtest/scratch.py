"""A scratch vault with the user's real rules and none of their notes, and text rewritten for it."""

import os
import re
import shlex
import shutil
import unicodedata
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
from akm.runtimes.headless import write_scratch
from akm.store.records import trials_folder
from akm.vault import template
from akm.vault.layers import MEMORY, SYSTEM
from akm.vault.settings import ROLES
from akm.vault.vault import Vault

_KEPT = 20
_PATH_LIKE = re.compile(r"(?<![\w./~-])(?:~|\$HOME|\$\{HOME\})?(?:/[^\s/`'\"()<>,;]{1,200}+){1,30}")


def new_folder() -> Path:
    """In the state folder: in the system's temporary one, a sandbox hides permission faults."""
    private_folder(trials_folder())
    for old in sorted(p for p in trials_folder().iterdir() if CHANGE_ID.fullmatch(p.name))[:-_KEPT]:
        shutil.rmtree(old, ignore_errors=True)
    folder = real(trials_folder()) / new_id()
    private_folder(folder)
    return folder


def lay_down(vault: Vault, folder: Path) -> Vault:
    scratch = Vault(
        folder / "vault", replace(vault.settings, index="INDEX.md", split_index=True), vault.config
    )
    settings, today = scratch.settings, date.today().isoformat()
    # With an entry file of its own, it would teach what only the block may.
    files = {
        p: t
        for p, t in template.new_vault(settings, today).items()
        if p not in template.ENTRY_FILES
    }
    for role, name in ROLES.items():  # the start files have the names that the real rules use
        text = files.pop(f"{MEMORY}/{name}")
        files.setdefault(f"{MEMORY}/{settings.roles[role]}", text)
        index = files[f"{SYSTEM}/INDEX.md"]
        files[f"{SYSTEM}/INDEX.md"] = index.replace(
            f"[[{name[:-3]}]]", f"[[{settings.roles[role][:-3]}]]"
        )
    templates = (
        f"{SYSTEM}/templates/{p.name}" for p in (vault.root / SYSTEM / "templates").glob("*.md")
    )
    for path in (*RULES, *templates):
        files.pop(path, None)
        if text := vault.read(path).text:
            files[path] = rewritten(text, vault.root, scratch.root, path)
    for path, text in files.items():
        write_scratch(scratch.root / path, text)
    return scratch


def rewritten(text: str, root: Path, scratch: Path, name: str) -> str:
    """With every spelling of the real root replaced. Refused if the way there may be left."""
    new = scratch.as_posix()
    text = text.replace(f"--vault {shlex.quote(root.as_posix())}", f"--vault {shlex.quote(new)}")
    spellings = {str(root), root.as_posix()}
    if root.is_relative_to(home := real(Path.home())):
        below = root.relative_to(home).as_posix()
        spellings |= {
            f"{start}/{below}" for start in ("~", "$HOME", "${HOME}", '"$HOME"', "%USERPROFILE%")
        }
    for vary in (quote, lambda s: s.replace(" ", "\\ "), lambda s: unicodedata.normalize("NFD", s)):
        spellings |= set(map(vary, spellings))
    known = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
    text = re.sub(
        rf"{re.escape(new)}|(?:{known})(?![A-Za-z0-9_-])", lambda _: new, text, flags=re.IGNORECASE
    )

    def through_links(match: re.Match[str]) -> str:
        written = match[0].rstrip(".")
        place = real(expand(os.path.expandvars(written)))
        inside = place.is_relative_to(root)
        return (
            (scratch / place.relative_to(root)).as_posix() + match[0][len(written) :]
            if inside
            else match[0]
        )

    text = _PATH_LIKE.sub(through_links, text)
    rest = text.replace(new, "")
    by_name = re.search(
        rf"(?i)(?:\.\.?[/\\]{re.escape(root.name)}(?![\w-])|{re.escape(root.name)}[/\\]\d\d-[a-z])",
        rest,
    )
    others = [
        r
        for word in re.findall(r"--vault[ =][^`\n]+", text)
        for r in roots_named(word)
        if r != scratch
    ]
    if by_name or others:
        left = by_name[0] if by_name else others[0]
        raise AkmError(
            "root-remains",
            f"{name} leads to a real vault in a way that cannot be rewritten ({left}), so the test "
            "was not run. Spell the vault's full path there, or run `akm audit --fix`.",
        )
    return text


def snapshot(*places: Path) -> dict[str, str]:
    """The text of every file in these folders, by its path. Links are not followed."""
    found = {}
    for place in places:
        for path in [place, *place.rglob("*")]:
            if (
                path.is_file()
                and not path.is_symlink()
                and {".akm", ".git"}.isdisjoint(path.parts[len(place.parts) :])
            ):
                found[str(path)] = path.read_text(encoding="utf-8", errors="replace")
    return found
