"""What the user has chosen about an import."""

from collections.abc import Collection
from dataclasses import dataclass


@dataclass(frozen=True)
class Choices:
    """The user's changes to the usual plan."""

    keep_native: Collection[str] = ()  # the ids of entries that stay where they are, for good
    take: Collection[str] = ()  # the ids of entries to import, which the plan would leave
    staging: bool = False  # all that is new goes to the inbox
    audience: str | None = None  # for all that is new, in place of the usual one
    approve: bool = False  # it all counts as the user's own word
