"""How often each saved rule had to be repeated, before and after its last fix, and what would help."""

import os
import shlex
from dataclasses import dataclass

from akm.guards.waiting import waiting_guards
from akm.learnback.broken_link import NOT_DELIVERED, rivals_of, version_of
from akm.learnback.repeat_record import Repeated, RepeatRecord, repeat_records
from akm.vault.cache.memos import Memo
from akm.vault.catalog import Catalog
from akm.vault.vault import Vault

_QUOTE_LENGTH = 200


@dataclass(frozen=True)
class RepeatedRule:
    """A saved rule that the user had to say again to one runtime."""

    rule: str
    text: str
    runtime: str
    before: int  # the repeats before its last fix
    after: int | None  # None while it has had no fix
    link: str  # what broke last: it was not delivered, was ignored or was overruled
    remedy: str | None  # None where the fix has held


@dataclass(frozen=True)
class OpenRepeat:
    """An open record with its rule. `remedy` is None once the cause has changed."""

    record: RepeatRecord
    rule: Memo
    version: str
    remedy: str | None
    waits_as_a_guard: bool


def open_repeats(vault: Vault) -> list[OpenRepeat]:
    """Lists the open records whose rule still stands. Only the user is told of them."""
    records = [record for record in repeat_records(vault) if record.is_open]
    if not records or not vault.listener.is_user:
        return []
    catalog = Catalog(vault)
    guarded = {each.note for each in waiting_guards(catalog)}
    found = []
    for record in records:
        rule = record.rule(catalog)
        if rule is None:
            continue
        version = version_of(vault, rule)
        latest = record.repeats[-1]
        has_a_guard = rule.address in guarded
        remedy = None
        if latest.version == version:
            remedy = _remedy_for(vault, latest.link, rule, has_a_guard=has_a_guard)
        found.append(OpenRepeat(record, rule, version, remedy, has_a_guard))
    return found


def repeated_rules(vault: Vault) -> list[RepeatedRule]:
    """Lists the rules whose record is open, once for each runtime to which they were repeated."""
    found = []
    for each in open_repeats(vault):
        for runtime in sorted({repeat.instance for repeat in each.record.repeats}):
            own = [repeat for repeat in each.record.repeats if repeat.instance == runtime]
            found.append(_counted(each, runtime, own))
    return found


def _counted(repeated: OpenRepeat, runtime: str, own: list[Repeated]) -> RepeatedRule:
    """Counts one runtime's repeats, before and since the rule got its present version."""
    rule = repeated.rule
    before = len(own)
    after = None
    if any(repeat.version != repeated.version for repeat in repeated.record.repeats):
        after = len([repeat for repeat in own if repeat.version == repeated.version])
        before -= after
    remedy = repeated.remedy
    if after == 0:
        remedy = None
    return RepeatedRule(rule.address, rule.text, runtime, before, after, own[-1].link, remedy)


def _remedy_for(vault: Vault, link: str, rule: Memo, *, has_a_guard: bool) -> str:
    """Says why a rule had to be repeated, and which command would help."""
    note = shlex.quote(rule.address)
    for rival in rivals_of(vault, rule):
        return (
            f'another note says "{rival.summary}"; retire one of them: '
            f"akm archive {shlex.quote(rival.address)}"
        )
    if has_a_guard:
        return f"a guard for it waits for you: akm guard approve {note}"
    why = f"akm why {shlex.quote(rule.text[:_QUOTE_LENGTH])}"
    if os.path.isabs(rule.path) or (rule.line and not rule.item):
        return (
            "akm cannot give that line a cue or a guard; reword it, or save it with `akm route`. "
            f"An entry file may overrule it: {why}"
        )
    if link == NOT_DELIVERED and rule.kind in ("preference", "rule"):  # each brief has these
        return (
            "that session began before it was saved, or got no brief (see `akm audit`); "
            f"a cue brings it up in mid-session: akm cues set {note} 'CUE'"
        )
    if link == NOT_DELIVERED:
        return (
            "it never reached that session; give it a cue or a pin: "
            f"akm cues set {note} 'CUE', or akm mv {note} --pin"
        )
    return (
        "the session had it; word it more plainly, or give it a guard: "
        f"akm guard add {note} --command 'PATTERN'. An entry file may overrule it: {why}"
    )
