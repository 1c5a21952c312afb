"""The start of a session: the brief, and catching up with what was edited since the last one."""

from pathlib import Path

from akm.config import Config
from akm.recall.brief import brief
from akm.replies import harmless
from akm.text.secrets import allowing
from akm.vault.cache.database import catch_up
from akm.vault.cache.memo_store import MEMOS, fresh_memos
from akm.vault.cache.usage import Usage
from akm.vault.layers import PROJECTS
from akm.vault.listing import scan_all
from akm.vault.opening import open_vault
from akm.vault.projects import project_at

_SECONDS = 4  # a large vault with no cache is taken in over several sessions


def start_session(
    root: Path, cwd: Path, session: str | None, project: str | None, *, shared: bool, anew: bool
) -> str:
    allowing.set(config := Config())
    vault = open_vault(config, root, recover=False)
    catch_up(vault, scan_all(vault.root), MEMOS, _SECONDS)
    project = project or project_at(cwd, vault.root, lambda: fresh_memos(vault, PROJECTS))
    choice = brief(vault, project=project, shared=shared)
    usage = Usage(vault.root)
    usage.count(memo.address for memo in choice.given)
    if session:  # a memo that the brief only sums up can still be recalled whole
        whole = (
            memo for memo in choice.given if memo.kind == "failure" or memo.summary == memo.text
        )
        usage.note_given(session, (memo.identity for memo in whole), anew=anew)
    return harmless(choice.briefing.text)
