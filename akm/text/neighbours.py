"""Finding the few earlier texts that are worth comparing with a new one, however many there are."""

from collections import Counter
from collections.abc import Collection, Hashable
from typing import Generic, TypeVar

T = TypeVar("T")

_PER_KEY = 50  # a key that more texts have says little, so only the latest of them count
_NEAREST = 20


class Neighbours(Generic[T]):
    """Holds things by their keys, such as texts by their words, and finds those that share keys."""

    def __init__(self) -> None:
        self._things: list[T] = []
        self._indexes: dict[Hashable, list[int]] = {}  # by each key, and by each whole set of keys

    def add(self, thing: T, keys: Collection[str]) -> None:
        """Adds a thing, which can then be found by any of these keys."""
        index = len(self._things)
        self._things.append(thing)
        for key in keys:
            self._indexes.setdefault(key, []).append(index)
        if keys:
            self._indexes.setdefault(frozenset(keys), []).append(index)

    def near(self, keys: Collection[str]) -> list[T]:
        """Returns the things that share most of these keys, in the order in which they were added."""
        shared: Counter[int] = Counter()
        for key in keys:
            shared.update(self._indexes.get(key, [])[-_PER_KEY:])
        nearest = sorted(shared, key=lambda index: (-shared[index], -index))[:_NEAREST]
        with_same_keys = self._indexes.get(frozenset(keys), [])[:_NEAREST]
        return [self._things[index] for index in sorted({*nearest, *with_same_keys})]
