"""The rules of the two manifests that name files: instruction precedence, and prompt assets."""

import re
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path, PureWindowsPath
from typing import Any

import networkx as nx

from akm.changes.files import real
from akm.errors import AkmError
from akm.public_format.documents import Breach, repeated_ids
from akm.secrets import find_secrets
from akm.text.decoding import decode

_PRIVATE = re.compile(
    r"(?i)(?<![^/._-])(?:o?auth|(?:cookie|log|session|token)s?)(?![^/._-])"
    r"|(?<![^/])\.env(?:\.[^/]*)?$|\.(?:db|sqlite3?)$"
)
_SUFFIXES = (".md", ".txt", ".json", ".yaml", ".yml")
_LARGEST = 1 << 20


def precedence_rules(manifest: Any, folder: Path) -> Iterator[Breach]:
    """An override needs a lower rank, so overrides that pass cannot form a cycle."""
    yield from repeated_ids(manifest, "assets", "id")
    assets = {asset["id"]: asset for asset in manifest["assets"]}
    overrides: nx.DiGraph[str] = nx.DiGraph()
    overrides.add_nodes_from(assets)
    for name, asset in assets.items():
        try:
            _file_of(asset, manifest, folder)
        except AkmError as error:
            yield name, error.message
        for target in asset["overrides"]:
            overrides.add_edge(name, target)
            if objection := _objection(asset, assets.get(target)):
                yield name, f"it cannot override `{target}`: {objection}"
    for a, b in combinations(assets, 2):
        if _clash(assets[a], assets[b]) and not (
            nx.has_path(overrides, a, b) or nx.has_path(overrides, b, a)
        ):
            yield (
                a,
                f"it disagrees with `{b}` on `{assets[a]['conflictKey']}`; have one override the other",
            )


def manifest_rules(manifest: Any, folder: Path) -> Iterator[Breach]:
    yield from repeated_ids(manifest, "assets", "assetId")
    for name, root in manifest["roots"].items():
        if not (folder / root).is_dir():
            yield f"roots.{name}", "there is no such folder"
    for asset in manifest["assets"]:
        try:
            file = _file_of(asset, manifest, folder)
            if file.suffix.lower() not in _SUFFIXES or file.stat().st_size > _LARGEST:
                raise _refused(f"an asset is a {', '.join(_SUFFIXES)} file of at most 1 MiB")
            if secrets := find_secrets(decode(file.read_bytes(), "its file").text):
                raise _refused(f"its file holds {secrets[0].kind}; remove it and rotate it")
        except AkmError as error:
            yield asset["assetId"], error.message


def _objection(asset: Any, target: Any) -> str | None:
    if target is None:
        return "no asset has that id"
    if asset["precedenceRank"] >= target["precedenceRank"]:
        return "that takes a lower precedenceRank"
    is_protected = {"*", asset["id"], asset["type"]} & set(target["mustNotOverride"])
    return "its mustNotOverride forbids that" if is_protected else None


def _clash(a: Any, b: Any) -> bool:
    kinds, targets = ({each["scope"][key] for each in (a, b)} for key in ("kind", "target"))
    overlap = "global" in kinds or (len(kinds) == 1 and ("*" in targets or len(targets) == 1))
    orders = {
        (each["directive"]["effect"], each["directive"]["value"].strip().lower()) for each in (a, b)
    }
    return a["conflictKey"] == b["conflictKey"] and overlap and len(orders) == 2


def _file_of(asset: Any, manifest: Any, folder: Path) -> Path:
    roots, written = manifest.get("roots", {}), PureWindowsPath(asset["path"])
    if _PRIVATE.search(written.as_posix()):
        raise _refused("logins, sessions, logs, databases and .env files are excluded")
    if "root" in asset and asset["root"] not in roots:
        raise _refused(f"`roots` has no `{asset['root']}`")
    root = folder / roots.get(asset.get("root"), "")
    file = root / written.as_posix()
    if not written.anchor and ".." not in written.parts and not file.is_file():
        raise _refused(f"there is no file {asset['path']}")
    if written.anchor or ".." in written.parts or not real(file).is_relative_to(real(root)):
        raise _refused("its path escapes its root; give one below it")
    return real(file)


def _refused(reason: str) -> AkmError:
    return AkmError("asset-refused", reason)
