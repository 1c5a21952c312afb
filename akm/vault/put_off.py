"""What the user has put off or dismissed in a review: a line each, `- UNTIL | KIND | SUBJECT`."""

import re
from datetime import date

from akm.vault.layers import SYSTEM
from akm.vault.vault import Vault

PUT_OFF = f"{SYSTEM}/PUT-OFF.md"
FOR_GOOD = "for good"
HANDOFF_DAYS = 14  # after which an open one is likely finished


def put_off(vault: Vault) -> set[str]:
    """The `key` of each that is not due again yet."""
    lines = re.findall(rf"(?m)^- ({FOR_GOOD}|[\d-]{{10}}) \| (.+?) *$", vault.read(PUT_OFF).text)
    return {key for until, key in lines if until == FOR_GOOD or until > date.today().isoformat()}


def key_of(kind: str, subject: str) -> str:
    return f"{kind} | {subject}"
