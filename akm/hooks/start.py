"""The start of a session: the brief, and catching up with what was edited since the last one."""

from collections.abc import Callable

from akm.config import Config
from akm.hooks.caller import HookCaller
from akm.hooks.events import Event
from akm.recall.brief import Choice, brief, memos_for_a_hook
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


def start_session(event: Event, caller: HookCaller, upgrade: Upgrade, summary: str) -> str:
    """Returns the brief for a session that starts, and records what the session was given.

    `summary` is the key of a compaction that is new. The session has then lost what it had.
    """
    choice = _choose(caller, upgrade, for_subagent=event.is_a_subagents)
    is_resumed = event.get("resumed") in (True, "resume")
    _note_given(caller, choice, anew=bool(summary) or not is_resumed)
    if summary:
        Usage(caller.root).note_given(caller.agent_key, [summary])
    return harmless(choice.briefing.text)


def start_subagent(event: Event, caller: HookCaller, upgrade: Upgrade) -> str:
    """Builds the reply that gives a subagent its rules, as context or at the end of its task."""
    task = event.get("task")
    is_local = event.get("task_for") in (None, *event.prompts.table.get("local_subagents", []))
    if not is_local:
        return ""
    choice = _choose(caller, upgrade, for_subagent=True)
    if not choice.given:
        return ""
    if caller.agent:  # without its id, the record would be taken for the parent's
        _note_given(caller, choice, anew=True)
    rules = harmless(choice.briefing.text)
    if isinstance(task, str):
        return event.call_with_task(f"{task}\n\n{rules}")
    return event.reply(rules)


def _choose(caller: HookCaller, upgrade: Upgrade, *, for_subagent: bool) -> Choice:
    """Catches up with the vault, and chooses the brief."""
    config = Config()
    allowing.set(config)
    vault = upgrade(open_vault(config, caller.root, recover=False))
    catch_up(vault, scan_all(vault.root), MEMOS, _SECONDS)
    listener = caller.listener(fresh_memos(vault, PROJECTS))
    memos = memos_for_a_hook(vault, listener)
    return brief(vault, listener, memos=memos, for_subagent=for_subagent)


def _note_given(caller: HookCaller, choice: Choice, *, anew: bool) -> None:
    """Records the memos of a brief. One that it only sums up can still be recalled whole."""
    if caller.agent_key:
        whole = (
            memo for memo in choice.given if memo.kind == "failure" or memo.summary == memo.text
        )
        identities = (memo.identity for memo in whole)
        Usage(caller.root).note_given(caller.agent_key, identities, anew=anew)
