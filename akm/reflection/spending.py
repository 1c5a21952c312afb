"""What reflection costs, and the daily cap on it. All the vaults of a machine share one count."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta

from filelock import FileLock

from akm.changes.disk import private_folder
from akm.config import Config
from akm.store import records

_DAYS_KEPT = 60


def tokens_spent(days: int) -> int:
    """Counts the tokens of the last days, of which today is one."""
    return sum(_of_the_last(days).values())


def reserve(tokens: int, config: Config) -> bool:
    """Adds a call's estimate to today's count if that stays under the cap, and tells whether it did."""
    with _only_writer():
        if tokens_spent(1) + tokens > config.reflect_daily_tokens:
            return False
        _add(tokens)
    return True


def spend(tokens: int) -> None:
    """Adds to today's count. A negative number corrects an estimate that was too high."""
    with _only_writer():
        _add(tokens)


def _add(tokens: int) -> None:
    """Writes today's new count, and drops the days that are too old to keep."""
    today = date.today().isoformat()
    spent = _of_the_last(_DAYS_KEPT)
    spent[today] = max(0, spent.get(today, 0) + tokens)
    records.tokens_spent().write(spent)


def _of_the_last(days: int) -> dict[str, int]:
    """Reads the count of each of the last days."""
    before = (date.today() - timedelta(days)).isoformat()
    return {day: count for day, count in records.tokens_spent().read().items() if day > before}


@contextmanager
def _only_writer() -> Iterator[None]:
    """Holds the lock on the count, for which another vault's reflection waits."""
    path = records.tokens_spent().path
    private_folder(path.parent)
    with FileLock(path.with_suffix(".lock")):
        yield
