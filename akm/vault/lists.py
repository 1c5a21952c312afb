"""The files in which every line stands alone, so that any two edits of one can be joined."""

from akm.vault.layers import NOTE_FOLDERS, SYSTEM

FOLDER_INDEX = "INDEX.local.md"
ROOT_INDEXES = (f"{SYSTEM}/INDEX.md", f"{SYSTEM}/{FOLDER_INDEX}")
INDEX_FILES = (*ROOT_INDEXES, *(f"{folder}/{FOLDER_INDEX}" for folder in NOTE_FOLDERS))
LOG = f"{SYSTEM}/LOG.md"
EXAMPLES = f"{SYSTEM}/ROUTER-EXAMPLES.md"
JUDGED = f"{SYSTEM}/JUDGED.md"
SAID_AGAIN = f"{SYSTEM}/SAID-AGAIN.md"
SET_ASIDE = f"{SYSTEM}/SET-ASIDE.md"
SET_ASIDE_IN_FORMAT_1 = (f"{SYSTEM}/ACCEPTED.md", f"{SYSTEM}/PUT-OFF.md")
SET_ASIDE_FILES = (SET_ASIDE, *SET_ASIDE_IN_FORMAT_1)
LISTS = (*INDEX_FILES, LOG, EXAMPLES, JUDGED, SAID_AGAIN, *SET_ASIDE_FILES)
