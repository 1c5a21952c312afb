"""The check on what runtimes have remembered since the last import."""

from collections.abc import Iterator

from akm.drift.machine import Machine
from akm.findings import Finding
from akm.importing.unseen import check_new_entries


def check_unimported(machine: Machine) -> Iterator[Finding]:
    """Reports memories that the vault has not seen, and originals that were imported and remain."""
    return check_new_entries(machine.vault, machine.runtimes, machine.files)
