"""Finding the files of a bundle that were exported from this very vault.

An export rewrites links and drops comments, so such a note's text is not that of its original. It
is recognised by exporting the original again.
"""

from contextlib import suppress

from akm.changes.blob import Blob
from akm.errors import AkmError
from akm.exporting.headers import exported_from
from akm.exporting.links import exported_body
from akm.exporting.places import usual_place
from akm.importing.notes_folder import Folder
from akm.routing.header import incoming_note
from akm.text.similarity import body_key
from akm.vault.catalog import Catalog


def originals_of(bundle: Folder, catalog: Catalog) -> dict[str, str]:
    """Maps each file of a bundle that says just what a file of the vault says to that file's path."""
    if bundle.version is None:
        return {}
    bodies = {}
    named = {}
    for name in bundle.notes():
        with suppress(AkmError, OSError):
            note = incoming_note(bundle.text(name))
            bodies[name] = note.body
            named[name] = exported_from(note)
    places = _places_of_vault_files(bundle, bundle.version, named, catalog)
    originals = {}
    for path, name in places.items():
        if name in bodies:
            is_same = _exports_as(bodies[name], path, catalog, places)
        else:
            is_same = _is_same_file(bundle, name, catalog, path)
        if is_same:
            originals[name] = path
    return originals


def _places_of_vault_files(
    bundle: Folder, version: str, named: dict[str, str], catalog: Catalog
) -> dict[str, str]:
    """Pairs paths of the vault with files of the bundle. `named` has the path that each header gives."""
    in_vault = {*catalog.listing.notes, *catalog.listing.others}
    places = {path: name for name, path in named.items() if path in in_vault}
    unclaimed = set(bundle.files) - set(places.values())
    for path in sorted(in_vault - places.keys()):
        place = usual_place(path, version)
        if place in unclaimed:
            places[path] = place
    return places


def _exports_as(body: str, path: str, catalog: Catalog, places: dict[str, str]) -> bool:
    """Says whether an export would give this body to the vault's note at `path`."""
    if path not in catalog.listing.notes or not catalog.vault.hears(path):
        return False
    original = catalog.vault.read_listed(path)
    if original.unreadable:
        return False
    return body_key(exported_body(original, catalog, places)) == body_key(body)


def _is_same_file(bundle: Folder, name: str, catalog: Catalog, path: str) -> bool:
    """Says whether an attachment of the bundle has the bytes of the vault's file at `path`."""
    own = catalog.vault.root / path
    if own.is_symlink() or not own.is_file():
        return False
    return Blob.of(own) == Blob.of(bundle.root / name)
