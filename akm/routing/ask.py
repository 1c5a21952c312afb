"""`--ask RUNTIME`: a model reads the vault's own ROUTER.md, and classifies what is unsure."""

from collections.abc import Sequence
from dataclasses import replace

from akm.errors import AkmError
from akm.routing.decide import Decision, settled
from akm.routing.kinds import PREFERENCE, Kind, kind_named
from akm.runtimes.asking import ask_for_list
from akm.runtimes.configs import dig
from akm.runtimes.registry import askable
from akm.text.secrets import mask
from akm.vault.layers import LAYERS
from akm.vault.template import ROUTER
from akm.vault.vault import Vault

_EXCERPT = 2000
_TASK = """Classify each item by the rules below. Answer with a JSON list and nothing else, such as
[{{"id": 0, "as": "procedure"}}]. "as" is one of: {names}; or an akmType from the rules; or "unsure".

<rules>
{rules}
</rules>"""


class Asker:
    """Settles unsure texts. Its answer is still a guess, so it never writes to memory."""

    def __init__(self, vault: Vault, name: str) -> None:
        self._vault, self._asking = vault, askable(name)
        self._answers: dict[str, Kind | None] = {}
        self.failure: str | None = None

    def prepare(self, texts: Sequence[str]) -> None:
        """Ask about all of these in one call."""
        new = [text for text in dict.fromkeys(texts) if text not in self._answers]
        if not new:
            return
        self._answers |= dict.fromkeys(new)
        task = _TASK.format(
            names=", ".join([PREFERENCE, *LAYERS]), rules=self._vault.read(ROUTER).body
        )
        try:
            rows = ask_for_list(self._asking, task, [mask(text)[:_EXCERPT] for text in new])
        except AkmError as error:
            self.failure = error.message
            return
        for row in rows:
            if type(number := dig(row, "id")) is int and 0 <= number < len(new):
                self._answers[new[number]] = kind_named(str(dig(row, "as")))

    def answered(self, text: str, guess: Decision) -> Decision:
        """From what was asked already. This makes no call, so it is safe under a lock."""
        title = self._asking.runtime.title
        if kind := self._answers.get(text):
            return settled(kind, text, f"{title} read ROUTER.md and said {kind.name}")
        return replace(guess, reasons=[*guess.reasons, self.failure or f"{title} named no layer"])
