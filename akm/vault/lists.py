"""The files in which every line stands alone, so that any two edits of one can be joined."""

from akm.vault.index import INDEX_FILES
from akm.vault.layers import SYSTEM

LOG = f"{SYSTEM}/LOG.md"
EXAMPLES = f"{SYSTEM}/ROUTER-EXAMPLES.md"
JUDGED = f"{SYSTEM}/JUDGED.md"
SAID_AGAIN = f"{SYSTEM}/SAID-AGAIN.md"
SET_ASIDE = f"{SYSTEM}/SET-ASIDE.md"
SET_ASIDE_IN_FORMAT_1 = (f"{SYSTEM}/ACCEPTED.md", f"{SYSTEM}/PUT-OFF.md")
SET_ASIDE_FILES = (SET_ASIDE, *SET_ASIDE_IN_FORMAT_1)
LISTS = (*INDEX_FILES, LOG, EXAMPLES, JUDGED, SAID_AGAIN, *SET_ASIDE_FILES)
