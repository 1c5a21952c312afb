"""Within budget? What a session must read at start, and native memory against its caps."""

from collections.abc import Iterator

from akm.adapters.status import Target
from akm.changes.files import Files
from akm.drift.native import NativeText
from akm.findings import Finding, report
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
        yield report("over-budget", message, largest, fix="akm archive 'NOTE#^ID'")
    if sum(len(vault.read(path).text) for path in ROOT_INDEXES) > BUDGET:
        message = f"the root index is over its {BUDGET:,} characters"
        yield report("over-budget", message, ROOT_INDEXES[0], fix="akm validate --split-index")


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
            yield report("over-budget", message, file.path, runtime=label, fix=fix)
            return


def check_entry_files(target: Target, files: Files) -> Iterator[Finding]:
    label = target.runtime.label
    for part in target.parts(files):
        if part.status == "truncated" and (part.scope == "project") == bool(target.folder):
            message = f"not all of it arrives: {part.reason}"
            yield report(
                "over-budget",
                message,
                part.path,
                runtime=label,
                fix=f"akm xray {label}",
                cause="adapter",
            )
