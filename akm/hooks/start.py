"""The start of a session: the brief, and catching up with what was edited since the last one."""

from collections.abc import Callable

from akm.config import Config
from akm.hooks.caller import HookCaller
from akm.recall.brief import brief, memos_for_a_hook
from akm.replies import harmless
from akm.secrets import allowing
from akm.vault.cache.database import catch_up
from akm.vault.cache.memo_store import MEMOS, fresh_memos
from akm.vault.cache.usage import Usage
from akm.vault.layers import PROJECTS
from akm.vault.listing import scan_all
from akm.vault.opening import open_vault
from akm.vault.vault import Vault

_SECONDS = 4  # a large vault with no cache is taken in over several sessions

# Brings a vault to today's format. That takes the packages above this one, so the program hands it in.
Upgrade = Callable[[Vault], Vault]


def start_session(caller: HookCaller, upgrade: Upgrade, *, anew: bool) -> str:
    """Returns the brief for a session that starts, and records what the session was given."""
    config = Config()
    allowing.set(config)
    vault = upgrade(open_vault(config, caller.root, recover=False))
    catch_up(vault, scan_all(vault.root), MEMOS, _SECONDS)
    listener = caller.listener(fresh_memos(vault, PROJECTS))
    choice = brief(vault, listener, memos=memos_for_a_hook(vault, listener))
    usage = Usage(vault.root)
    if caller.session:  # a memo that the brief only sums up can still be recalled whole
        whole = (
            memo for memo in choice.given if memo.kind == "failure" or memo.summary == memo.text
        )
        usage.note_given(caller.session, (memo.identity for memo in whole), anew=anew)
    return harmless(choice.briefing.text)
