"""Within budget? What a session must read at start, and native memory against its caps."""

from collections.abc import Iterator

from akm.adapters.standing import Target
from akm.changes.changeset import ChangeSet
from akm.drift.native import NativeText
from akm.findings import Finding
from akm.vault.catalog import Catalog
from akm.vault.index import BUDGET, ROOT_INDEXES
from akm.vault.layers import MEMORY, MEMORY_BUDGET


def check_start(catalog: Catalog) -> Iterator[Finding]:
    vault = catalog.vault
    sizes = {
        p: len(vault.read_listed(p).body) for p in catalog.listing.notes if p.startswith(MEMORY)
    }
    if sum(sizes.values()) > MEMORY_BUDGET:
        message = f"{MEMORY}/ is over its {MEMORY_BUDGET:,} characters; retire pointers"
        largest = max(sizes, key=sizes.__getitem__)
        yield Finding(
            "over-budget",
            "warning",
            largest,
            None,
            message,
            None,
            "memory",
            "akm archive 'NOTE#^ID'",
        )
    if sum(len(vault.read(path).text) for path in ROOT_INDEXES) > BUDGET:
        message = f"the root index is over its {BUDGET:,} characters"
        yield Finding(
            "over-budget",
            "warning",
            ROOT_INDEXES[0],
            None,
            message,
            fix="akm validate --split-index",
        )


def check_native(native: NativeText) -> Iterator[Finding]:
    file, label = native.file, native.runtime.label
    sizes = (
        (len(native.text.strip()), file.cap, "characters"),
        (len(native.text.strip().split("\n")), file.line_cap, "lines"),
    )
    for size, cap, unit in sizes:
        if cap is not None and size > cap:
            message = f"it is over the {cap:,} {unit} that {native.runtime.title} allows"
            fix = f"akm import {label} --leave-pointers" if file.writable else None
            yield Finding(
                "over-budget", "warning", str(file.path), None, message, label, "memory", fix
            )
            return


def check_entry_files(target: Target, files: ChangeSet) -> Iterator[Finding]:
    label = target.runtime.label
    for part in target.parts(files):
        if part.status == "truncated" and (part.scope == "project") == bool(target.folder):
            message = f"not all of it arrives: {part.reason}"
            yield Finding(
                "over-budget",
                "warning",
                str(part.path),
                None,
                message,
                label,
                "adapter",
                f"akm xray {label}",
            )
