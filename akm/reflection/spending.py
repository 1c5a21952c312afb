"""What reflection costs, and the daily cap on it."""

from datetime import date, timedelta

from akm.config import Config
from akm.store import records

_DAYS_KEPT = 60


def tokens_left_today(config: Config) -> int:
    """Counts the tokens that reflection may still spend today."""
    spent = records.tokens_spent().read().get(date.today().isoformat(), 0)
    return config.reflect_daily_tokens - spent


def spend(tokens: int) -> None:
    """Adds to today's count. A negative number corrects an estimate that was too high."""
    record = records.tokens_spent()
    today = date.today()
    oldest = (today - timedelta(_DAYS_KEPT)).isoformat()
    spent = {day: count for day, count in record.read().items() if day >= oldest}
    spent[today.isoformat()] = max(0, spent.get(today.isoformat(), 0) + tokens)
    record.write(spent)
