"""Does it arrive? Preferences and rules that fit no brief, hooks that fail in silence, and guards that wait."""

import shlex
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from itertools import product

from akm.findings import Finding, report
from akm.guards.states import guard_states
from akm.recall.brief import brief
from akm.store import records
from akm.vault.audience import ANY_AGENT, Listener, names_in
from akm.vault.cache.memo_store import fresh_memos
from akm.vault.catalog import Catalog
from akm.vault.instances import installed
from akm.vault.layers import CONTEXT, HANDOFFS, MEMORY
from akm.vault.vault import Vault


def check_delivery(vault: Vault) -> Iterator[Finding]:
    memos = fresh_memos(vault, MEMORY, CONTEXT, HANDOFFS)
    missed = Counter[str]()
    # Only an instance that has notes of its own gets another brief than any other session.
    named = {name for audience in memos.audiences() for name in names_in(audience)}
    instances = [ANY_AGENT, *(Listener(each.label) for each in installed() if each.label in named)]
    for listener, project in product(instances, ("", *memos.projects_with_rules())):
        in_project = listener.working_on((project,) if project else ())
        left_out = brief(vault, in_project, memos=memos).left_out
        missed.update(
            m.path for m in left_out if m.kind in ("preference", "rule") and m.project == project
        )
    for path in missed:
        message = "some of its preferences and rules fit no brief, and come only when recalled; join or archive a few"
        yield report("not-delivered", message, path, fix="akm list --unused --layer context")


def check_hooks() -> Iterator[Finding]:
    if trace := records.hook_failure().read():
        day = datetime.fromtimestamp(trace.get("time", 0)).date()
        message = (
            f"a hook failed on {day}, and the session went on without it: {trace.get('problem')}"
        )
        yield report("hook-failing", message, runtime=trace.get("runtime"), fix="akm audit --fix")


def check_guards(catalog: Catalog) -> Iterator[Finding]:
    waiting = {guard.note: guard for guard in guard_states(catalog) if guard.state != "approved"}
    for name, guard in waiting.items():
        what = "is new or changed" if guard.state == "proposed" else "has left the vault"
        message = f"its guard `{guard.pattern}` {what}; until you approve that, what you approved before stays in force"
        yield report(
            "guard-unapproved",
            message,
            name.partition("#")[0],
            fix=f"akm guard approve {shlex.quote(name)}",
        )
