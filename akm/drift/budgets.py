"""The checks on size: what every session must read at its start, and each runtime's own caps."""

from collections.abc import Iterator

from akm.adapters.stubs import is_stub
from akm.drift.machine import Machine
from akm.drift.native import NativeText, RuntimeFiles
from akm.findings import Finding, report
from akm.vault.index import BUDGET
from akm.vault.layers import MEMORY, MEMORY_BUDGET
from akm.vault.lists import ROOT_INDEXES


def check_pins_size(machine: Machine) -> Iterator[Finding]:
    """Reports the largest file of pins, when all of them together are too long."""
    sizes = {}
    for path in machine.catalog.listing.notes:
        if path.startswith(MEMORY):
            sizes[path] = len(machine.vault.read_listed(path).body)
    if sum(sizes.values()) > MEMORY_BUDGET:
        message = f"{MEMORY}/ is over its {MEMORY_BUDGET:,} characters; archive a few of its lines"
        largest = max(sizes, key=lambda path: sizes[path])
        yield report("over-budget", message, largest, fix="akm archive 'NOTE#^ID'")


def check_index_size(machine: Machine) -> Iterator[Finding]:
    """Reports a root index that is too long for every session to read."""
    size = sum(len(machine.vault.read(path).text) for path in ROOT_INDEXES)
    if size > BUDGET:
        message = f"the root index is over its {BUDGET:,} characters"
        yield report("over-budget", message, ROOT_INDEXES[0], fix="akm validate --split-index")


def check_cut_off(own: RuntimeFiles) -> Iterator[Finding]:
    """Reports each file of which the runtime sends only a part to its model."""
    label = own.runtime.label
    for part in own.parts:
        if part.status == "truncated":
            message = f"not all of it arrives: {part.reason}"
            fix = f"akm xray {label}"
            yield report("over-budget", message, part.path, runtime=label, fix=fix, cause="adapter")


def check_memory_caps(own: RuntimeFiles) -> Iterator[Finding]:
    """Reports each memory file that is longer than its runtime allows."""
    label = own.runtime.label
    for native in own.memory:
        cap = _exceeded_cap(native)
        if cap is None:
            continue
        fix = None
        message = f"it is over the {cap} that {own.runtime.title} allows"
        has_pointers = any(map(is_stub, native.text.split("\n")))
        if native.file.writable and not has_pointers:
            fix = f"akm import {label} --leave-pointers"
        else:
            message += "; shorten it by hand"
        yield report("over-budget", message, native.file.path, runtime=label, fix=fix)


def _exceeded_cap(native: NativeText) -> str | None:
    """Names the cap that a memory file is over, such as `200 lines`."""
    file = native.file
    text = native.text.strip()
    if file.cap is not None and len(text) > file.cap:
        return f"{file.cap:,} characters"
    if file.line_cap is not None and len(text.split("\n")) > file.line_cap:
        return f"{file.line_cap:,} lines"
    return None
