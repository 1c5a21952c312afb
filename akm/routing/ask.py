"""`--ask RUNTIME`: a model reads the vault's own ROUTER.md, and classifies what is unsure."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from akm.errors import AkmError
from akm.progress import track
from akm.routing.decide import Decision, settled
from akm.routing.kinds import PREFERENCE, Kind, kind_named
from akm.routing.request import CUE_HELP
from akm.runtimes.asking import ask_for_list
from akm.runtimes.configs import dig
from akm.runtimes.registry import askable
from akm.secrets import mask
from akm.text import gist
from akm.vault.layers import LAYERS
from akm.vault.template import ROUTER
from akm.vault.vault import Vault

_EXCERPT = 2000
_DESCRIBED_AT_ONCE = 40
_TASK = """Classify each item by the rules below. Answer with a JSON list and nothing else, such as
[{{"id": 0, "as": "procedure"}}]. "as" is one of: {names}; or an akmType from the rules; or "unsure".

<rules>
{rules}
</rules>"""


_DESCRIBING = f"""Give each item also a "title" of at most ten words, in its own language, that says what it
teaches, and a "when". {CUE_HELP}"""


class Described(NamedTuple):
    title: str | None = None
    when: str | None = None


class Asker:
    """Settles unsure texts. Its answer is still a guess, so it never writes to memory."""

    def __init__(self, vault: Vault, name: str, *, describing: bool = False) -> None:
        self._describing, self._described = describing, dict[str, Described]()
        self._vault, self._asking = vault, askable(name)
        self._answers: dict[str, Kind | None] = {}
        self.failure: str | None = None

    def prepare(self, texts: Sequence[str]) -> None:
        """In one call; or, where the answer has titles and cues, in as many as it takes."""
        new = [text for text in dict.fromkeys(texts) if text not in self._answers]
        if not new:
            return
        self._answers |= dict.fromkeys(new)
        task = _TASK.format(
            names=", ".join([PREFERENCE, *LAYERS]), rules=self._vault.read(ROUTER).body
        )
        task += f"\n\n{_DESCRIBING}" if self._describing else ""
        size = _DESCRIBED_AT_ONCE if self._describing else len(new)
        for start in track(
            range(0, len(new), size), f"Asking {self._asking.runtime.title}", least=2
        ):
            batch = new[start : start + size]
            try:
                rows = ask_for_list(self._asking, task, [mask(text)[:_EXCERPT] for text in batch])
            except AkmError as error:
                self.failure = error.message
                return
            for row in rows:
                if type(number := dig(row, "id")) is int and 0 <= number < len(batch):
                    self._answers[batch[number]] = kind_named(str(dig(row, "as")))
                    self._described[batch[number]] = Described(
                        _words(dig(row, "title"), 80), _words(dig(row, "when"), 600)
                    )

    def described(self, text: str) -> Described:
        return self._described.get(text, Described())

    def answered(self, text: str, guess: Decision) -> Decision:
        """From what was asked already. This makes no call, so it is safe under a lock."""
        title = self._asking.runtime.title
        if kind := self._answers.get(text):
            return settled(kind, text, f"{title} read ROUTER.md and said {kind.name}")
        return replace(guess, reasons=[*guess.reasons, self.failure or f"{title} named no layer"])


def _words(value: object, limit: int) -> str | None:
    return gist.shorten(gist.plain(mask(value)), limit) or None if isinstance(value, str) else None
