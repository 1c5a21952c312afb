"""How work tells a front end about its progress and its doubts. The core never prints."""

from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")

reporter: ContextVar[Callable[[Sequence[Any], str], Iterable[Any]] | None] = ContextVar(
    "reporter", default=None
)


warner: ContextVar[Callable[[str], None] | None] = ContextVar("warner", default=None)


def track(items: Sequence[T], label: str, *, least: int = 1) -> Iterable[T]:
    """Iterate, with progress shown where someone is watching and there are `least` items."""
    show = reporter.get()
    return show(items, label) if show and len(items) >= least else items


def warn(message: str) -> None:
    """Tell whoever is watching about something that does not stop the work."""
    if show := warner.get():
        show(message)
