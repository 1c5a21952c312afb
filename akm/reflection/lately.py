"""What `akm status` says of reflection: what it has learned lately, and what that cost."""

import time
from dataclasses import dataclass
from datetime import date

from akm.reflection.spending import tokens_spent
from akm.store import records
from akm.store.records import LearnedPlace
from akm.vault.cache.memo_store import fresh_memos
from akm.vault.catalog import Address
from akm.vault.vault import Vault

_DAYS = 7
_SECONDS_IN_A_DAY = 24 * 60 * 60


@dataclass(frozen=True)
class LatelyLearned:
    """Something that a reflection has filed, as it now stands in the vault."""

    date: str
    path: str
    item: str | None
    text: str


@dataclass(frozen=True)
class Lately:
    """The last week of reflection. `on` says whether it runs by itself.

    The tokens are those of all this machine's vaults. `failures` has each model that does not work.
    """

    on: bool
    learned: list[LatelyLearned]  # newest first
    tokens_today: int
    tokens_this_week: int
    daily_cap: int
    failures: list[str]


def lately(vault: Vault) -> Lately:
    """Sums up the last week of reflection, as far as the vault's listener may hear of it."""
    runs = records.reflection_runs(vault.root).read()
    since = time.time() - _DAYS * _SECONDS_IN_A_DAY
    places = [place for place in runs.get("learned", []) if place["time"] >= since]
    failures = [each["message"] for each in runs.get("failures", {}).values() if each["retry_at"]]
    return Lately(
        on=bool(vault.config.reflect),
        learned=_still_there(vault, places),
        tokens_today=tokens_spent(1),
        tokens_this_week=tokens_spent(_DAYS),
        daily_cap=vault.config.reflect_daily_tokens,
        failures=failures,
    )


def _still_there(vault: Vault, places: list[LearnedPlace]) -> list[LatelyLearned]:
    """Looks up what stands in these places. What was undone or archived is left out."""
    if not places:
        return []
    memos = fresh_memos(vault)
    found: dict[str, LatelyLearned] = {}
    for place in reversed(places):
        address = str(Address.of_item(place["path"], place["item"]))
        day = date.fromtimestamp(place["time"]).isoformat()
        for memo in memos.of_note(place["path"]):
            if memo.address == address and address not in found:
                found[address] = LatelyLearned(day, place["path"], place["item"], memo.summary)
    return list(found.values())
