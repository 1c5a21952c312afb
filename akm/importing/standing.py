"""The origin and audience of what a runtime has remembered."""

from collections.abc import Iterable

from akm.vault.audience import MINE, ORIGINS, Listener, Standing, joined
from akm.vault.instances import is_assistant


def of_memory(instance: Listener, *, in_repository: bool = False) -> Standing:
    """What an assistant remembers stays with it. Anyone in its group chats may have said it."""
    audience = instance.instance if is_assistant(instance.instance) else MINE
    return Standing("outside" if in_repository else instance.origin, audience)


def of_all(standings: Iterable[Standing]) -> Standing:
    """The standing of one text that several runtimes remember. None of them loses it."""
    origins, audiences, _ = zip(*standings, strict=True)
    return Standing(max(origins, key=ORIGINS.index), joined(*audiences))
