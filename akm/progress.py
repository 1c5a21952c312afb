"""How long work tells a front end about itself. The core never prints."""

from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")

reporter: ContextVar[Callable[[Sequence[Any], str], Iterable[Any]] | None] = ContextVar(
    "reporter", default=None
)


def track(items: Sequence[T], label: str, *, least: int = 1) -> Iterable[T]:
    """Iterate, with progress shown where someone is watching and there are `least` items."""
    show = reporter.get()
    return show(items, label) if show and len(items) >= least else items
