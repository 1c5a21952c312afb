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

_PRIVATE_PATH = re.compile(
    r"(?i)(?<![^/._-])(?:o?auth|(?:cookie|log|session|token)s?)(?![^/._-])"
    r"|(?<![^/])\.env(?:\.[^/]*)?$|\.(?:db|sqlite3?)$"
)
_ASSET_SUFFIXES = (".md", ".txt", ".json", ".yaml", ".yml")
_LARGEST_ASSET = 1 << 20
_ESCAPES = "its path escapes its root; give one below it"


def check_precedence(manifest: Any, folder: Path) -> Iterator[Breach]:
    """Checks that each instruction has its file, may override what it does, and has no open conflict.

    An override needs a lower rank, so overrides that pass cannot form a cycle.
    """
    yield from repeated_ids(manifest, "assets", "id")
    assets = {asset["id"]: asset for asset in manifest["assets"]}
    for name, asset in assets.items():
        try:
            _file_of(asset, manifest, folder)
        except AkmError as error:
            yield Breach(name, error.message)
        for target in asset["overrides"]:
            if objection := _why_no_override(asset, assets.get(target)):
                yield Breach(name, f"it cannot override `{target}`: {objection}")
    yield from _open_conflicts(assets)


def check_prompt_assets(manifest: Any, folder: Path) -> Iterator[Breach]:
    """Checks that each root is a folder, and each asset a small text file below it with no secret."""
    yield from repeated_ids(manifest, "assets", "assetId")
    for name, root in manifest["roots"].items():
        if not (folder / root).is_dir():
            yield Breach(f"roots.{name}", "there is no such folder")
    for asset in manifest["assets"]:
        try:
            _refuse_unfit_file(_file_of(asset, manifest, folder))
        except AkmError as error:
            yield Breach(asset["assetId"], error.message)


def _why_no_override(asset: Any, target: Any) -> str | None:
    """Says why an asset may not override its target. Returns None if it may."""
    if target is None:
        return "no asset has that id"
    if asset["precedenceRank"] >= target["precedenceRank"]:
        return "that takes a lower precedenceRank"
    if {"*", asset["id"], asset["type"]} & set(target["mustNotOverride"]):
        return "its mustNotOverride forbids that"
    return None


def _open_conflicts(assets: dict[str, Any]) -> Iterator[Breach]:
    """Reports each two assets that disagree, unless one overrides the other, directly or not."""
    overrides: nx.DiGraph[str] = nx.DiGraph()
    overrides.add_nodes_from(assets)
    for name, asset in assets.items():
        overrides.add_edges_from((name, target) for target in asset["overrides"])
    for one, other in combinations(assets, 2):
        if not _disagree(assets[one], assets[other]):
            continue
        if nx.has_path(overrides, one, other) or nx.has_path(overrides, other, one):
            continue
        key = assets[one]["conflictKey"]
        yield Breach(one, f"it disagrees with `{other}` on `{key}`; have one override the other")


def _disagree(one: Any, other: Any) -> bool:
    """Says whether two assets give different orders on one matter, in scopes that overlap."""
    return (
        one["conflictKey"] == other["conflictKey"]
        and _scopes_overlap(one["scope"], other["scope"])
        and _order_of(one) != _order_of(other)
    )


def _scopes_overlap(one: Any, other: Any) -> bool:
    """Tells whether two scopes can apply at once: one is global, or kind and target both match."""
    if "global" in (one["kind"], other["kind"]):
        return True
    if one["kind"] != other["kind"]:
        return False
    return one["target"] == other["target"] or "*" in (one["target"], other["target"])


def _order_of(asset: Any) -> tuple[str, str]:
    """Returns the effect and the value of an asset's directive, in a form that can be compared."""
    directive = asset["directive"]
    return directive["effect"], directive["value"].strip().lower()


def _file_of(asset: Any, manifest: Any, folder: Path) -> Path:
    """Finds an asset's file. Raises if it is private, is missing, or lies outside its root."""
    roots = manifest.get("roots", {})
    written = PureWindowsPath(asset["path"])  # which reads both kinds of slash
    if _PRIVATE_PATH.search(written.as_posix()):
        raise _refused("logins, sessions, logs, databases and .env files are excluded")
    if "root" in asset and asset["root"] not in roots:
        raise _refused(f"`roots` has no `{asset['root']}`")
    if written.anchor or ".." in written.parts:
        raise _refused(_ESCAPES)
    root = folder / roots.get(asset.get("root"), "")
    file = root / written.as_posix()
    if not file.is_file():
        raise _refused(f"there is no file {asset['path']}")
    if not real(file).is_relative_to(real(root)):
        raise _refused(_ESCAPES)
    return real(file)


def _refuse_unfit_file(file: Path) -> None:
    """Raises if a prompt asset's file is of the wrong type, is too large, or holds a secret."""
    if file.suffix.lower() not in _ASSET_SUFFIXES or file.stat().st_size > _LARGEST_ASSET:
        raise _refused(f"an asset is a {', '.join(_ASSET_SUFFIXES)} file of at most 1 MiB")
    secrets = find_secrets(decode(file.read_bytes(), "its file").text)
    if secrets:
        raise _refused(f"its file holds {secrets[0].kind}; remove it and rotate it")


def _refused(reason: str) -> AkmError:
    """Builds the error that refuses a prompt asset for this reason."""
    return AkmError("asset-refused", reason)
