"""What has been judged already. It outlives `akm undo`, so what the user took back stays away."""

import time

from akm.changes.journal import Journal
from akm.store import records
from akm.store.records import IssuedTask
from akm.vault.vault import Vault

USUAL_DAYS = 30  # that the first reflection reads back

_SECONDS_IN_A_DAY = 24 * 60 * 60
_MOST_ISSUED = 200


class Progress:
    """The record of one vault's reflections on this machine. One process at a time saves it.

    `days` has it read back further than it has, or less far.
    """

    def __init__(self, vault: Vault, days: int | None = None) -> None:
        self._record = records.reflection_progress(vault.root)
        self._stored = self._record.read()
        self._started = time.time()
        self._is_usual_span = days is None
        self._stored.setdefault("since", self._started - USUAL_DAYS * _SECONDS_IN_A_DAY)
        self.since = self._stored["since"]
        if days is not None:
            self.since = self._started - days * _SECONDS_IN_A_DAY
        self.judged = set(self._stored.get("judged", []))
        for change, keys in self._stored.pop("pending", {}).items():
            if vault.journal.find(change) or Journal.of_machine().find(change):
                self.judged.update(keys)  # the run was killed just after its change

    def unchanged_since(self, instance: str) -> float:
        """Returns the time up to which an instance's files need no second reading."""
        if not self._is_usual_span:
            return self.since
        return max(self.since, self._stored.get("read_at", {}).get(instance, 0))

    def caught_up_with(self, instance: str) -> None:
        """Notes that all which an instance's files held at the start of this run is judged."""
        if self.since <= self._stored["since"]:
            self._stored.setdefault("read_at", {})[instance] = self._started

    def issue(self, task_id: str, task: IssuedTask) -> None:
        """Notes what a task that is handed out is about. Only the latest are kept."""
        issued = [*self._stored.get("issued", {}).items(), (task_id, task)]
        self._stored["issued"] = dict(issued[-_MOST_ISSUED:])
        if self.since < self._stored["since"]:  # its answer must find the same turns
            self._stored["since"] = self.since
            self._stored["read_at"] = {}

    def issued(self, task_id: str) -> IssuedTask | None:
        """Finds a task that was handed out."""
        return self._stored.get("issued", {}).get(task_id)

    def expect(self, change: str, keys: list[str]) -> None:
        """Records, before a change is made, that these keys are judged once it is."""
        self._record.write(
            self._stored | {"judged": sorted(self.judged), "pending": {change: keys}}
        )

    def save(self) -> None:
        """Writes the record."""
        self._record.write(self._stored | {"judged": sorted(self.judged)})
