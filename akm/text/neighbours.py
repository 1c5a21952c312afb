"""Finding the few earlier texts that are worth comparing with a new one, however many there are."""

from collections import Counter
from collections.abc import Collection, Hashable
from typing import Generic, TypeVar

T = TypeVar("T")

_PER_KEY = 50  # a key that more texts have says little, so only the latest of them count
_NEAREST = 20


class Neighbours(Generic[T]):
    def __init__(self) -> None:
        self._things: list[T] = []
        self._having: dict[Hashable, list[int]] = {}

    def add(self, thing: T, keys: Collection[str]) -> None:
        every: list[Hashable] = [*keys, frozenset(keys)] if keys else []
        for key in every:
            self._having.setdefault(key, []).append(len(self._things))
        self._things.append(thing)

    def near(self, keys: Collection[str]) -> list[T]:
        """Those that share most of these keys, in the order in which they were added."""
        shared = Counter(n for key in keys for n in self._having.get(key, [])[-_PER_KEY:])
        nearest = sorted(shared, key=lambda n: (-shared[n], -n))[:_NEAREST]
        alike = self._having.get(frozenset(keys), [])[:_NEAREST]
        return [self._things[n] for n in sorted({*nearest, *alike})]
