"""The files in which every line stands alone, so that any two edits of one can be joined."""

from akm.vault.index import INDEX_FILES
from akm.vault.layers import SYSTEM
from akm.vault.put_off import PUT_OFF

LOG = f"{SYSTEM}/LOG.md"
EXAMPLES = f"{SYSTEM}/ROUTER-EXAMPLES.md"
ACCEPTED = f"{SYSTEM}/ACCEPTED.md"
LISTS = (*INDEX_FILES, LOG, EXAMPLES, ACCEPTED, PUT_OFF)
