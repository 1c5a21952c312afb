"""The corrections that a person has typed, as masked excerpts in the state folder. They expire.

Each is a small file, named for its session and its words. So a hook needs no lock, and a scan of the
same session does not count it again.
"""

import json
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from akm.changes.disk import write_private
from akm.secrets import mask
from akm.state import Shape, read_state, state_of
from akm.text.similarity import body_key, letters, overlap
from akm.text.terms import terms

DAYS_KEPT = 60
_ANSWERED_WITHIN = 15 * 60  # seconds
_SHAPE: Shape = {"heard": [(int, float)], "read": [(int, float)], "versions": [str], str: str}


@dataclass
class Saying:
    """`heard` has the times at which a hook got it, and `read` those that a transcript gives."""

    text: str
    runtime: str
    session: str
    project: str = ""
    heard: list[float] = field(default_factory=list)
    read: list[float] = field(default_factory=list)
    settled: str = ""  # `saved`, once it is in the vault
    # For a repeat: the memo that said it already, its version each time, and the link that broke last.
    rule: str = ""
    versions: list[str] = field(default_factory=list)
    link: str = ""

    @property
    def key(self) -> str:
        return body_key(f"{self.runtime} {self.session} {self.text}")

    @property
    def digest(self) -> str:
        """Stands for its wording, and does not give the words away."""
        return body_key(letters(self.text))

    @property
    def times(self) -> list[float]:
        return max(self.read, self.heard, key=len)


class Sayings:
    def __init__(self, root: Path) -> None:
        self._folder = state_of(root) / "corrections"
        self._dismissed_file = state_of(root) / "dismissed.json"

    def all(self) -> list[Saying]:
        """Oldest first."""
        self.expire()
        found = filter(None, map(_read, self._folder.glob("*.json")))
        return sorted(
            (each for each in found if each.times), key=lambda each: (each.times[0], each.key)
        )

    def answer(self, text: str, runtime: str, *, is_rule: bool) -> None:
        """An agent has saved this. It rewords, also into the other language, so its moment counts too."""
        recent = (_read(file) for file, age in self._ages() if age < _ANSWERED_WITHIN)
        unsaved = [
            each for each in recent if each and each.heard and not each.settled and not each.rule
        ]
        own, latest = (
            set(terms(text)) if unsaved else set(),
            max(unsaved, key=lambda each: each.heard[-1], default=None),
        )
        sharing = [each for each in unsaved if overlap(own, set(terms(each.text))) >= 0.3]
        is_translated = (
            latest
            and is_rule
            and latest.runtime == runtime
            and latest.text.isascii() != text.isascii()
        )
        for saying in sharing or ([latest] if latest and is_translated else []):
            saying.settled = "saved"
            self.save(saying)

    def get(self, text: str, runtime: str, session: str, project: str) -> Saying:
        """The stored one, or else a new one."""
        new = Saying(" ".join(mask(text).split()), runtime, session, project)
        return _read(self._folder / f"{new.key}.json") or new

    def save(self, saying: Saying) -> None:
        if saying.digest not in self.dismissed():
            write_private(*self.stored(saying))

    def dismiss(self, sayings: list[Saying]) -> None:
        """Deletes these, with no journal, which would keep their words. Only their digests stay."""
        digests = self.dismissed() | {saying.digest for saying in sayings}
        write_private(self._dismissed_file, json.dumps({"digests": sorted(digests)}).encode())
        for saying in sayings:
            self.stored(saying)[0].unlink(missing_ok=True)

    def dismissed(self) -> set[str]:
        return set(read_state(self._dismissed_file, {"digests": [str]}).get("digests", []))

    def stored(self, saying: Saying) -> tuple[Path, bytes]:
        return self._folder / f"{saying.key}.json", json.dumps(asdict(saying)).encode()

    def expire(self) -> None:
        for file, age in self._ages():
            if age > DAYS_KEPT * 86400:
                file.unlink(missing_ok=True)

    def _ages(self) -> list[tuple[Path, float]]:
        ages = []
        for file in self._folder.glob("*.json"):
            with suppress(OSError):
                ages.append((file, time.time() - file.stat().st_mtime))
        return ages


def _read(file: Path) -> Saying | None:
    with suppress(TypeError):
        return Saying(**read_state(file, _SHAPE))
    return None
