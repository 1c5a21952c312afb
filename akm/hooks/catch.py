"""A prompt that reads as a lasting correction. The agent judges and words it; akm only takes note."""

import shlex
import time

from akm.config import Config
from akm.hooks.caller import HookCaller
from akm.recall.repeats import mark_repeat, repeated_in, rules_like
from akm.recall.sayings import Sayings
from akm.secrets import allowing
from akm.text import gist
from akm.vault.cache.memos import Memos
from akm.vault.cache.usage import Usage
from akm.vault.naming import project_key

_NEW = (
    "akm: this may be a lasting correction. If so, save it now in the user's words, with `agent route` as your "
    "akm block shows: `--as preference` and a cue in `--when`."
)
_HERE = " If it holds only in this project, add `--project {}`."
_ALIKE = " Do not, if this saved rule says the same: {}"
_AGAIN = "akm: the user has had to repeat a saved rule. Follow it, and do not save it again: {}"


def catch(caller: HookCaller, memos: Memos, correction: str) -> str:
    """Notes a correction that the user has typed, and returns the one line that tells the agent."""
    allowing.set(Config())
    root = caller.root
    session = caller.session
    project = project_key(memos.listener.project or "")
    sayings = Sayings(root)
    saying = sayings.get(correction, caller.runtime, session, project)
    saying.heard.append(time.time())
    saying.settled = ""
    alike = rules_like(memos, correction)
    memo = repeated_in(alike, correction)
    if memo:
        mark_repeat(saying, memo, memos, root, was_given=memo.identity in Usage(root).had(session))
        Usage(root).note_given(session, [memo.identity])
    sayings.save(saying)
    sayings.expire()
    if memo:
        return _AGAIN.format(gist.shorten(memo.text, 350))
    line = _NEW
    if project:
        line += _HERE.format(shlex.quote(project))
    if alike:
        line += _ALIKE.format(gist.shorten(alike[0].text, 200))
    return line
