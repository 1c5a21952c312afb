"""Days, as akm writes them."""

from datetime import date


def is_a_day(text: str) -> bool:
    """Tells whether a text is a day in the form YYYY-MM-DD, so that it sorts as one."""
    try:
        return date.fromisoformat(text).isoformat() == text
    except ValueError:
        return False
