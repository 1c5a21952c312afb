"""How often each saved rule had to be repeated, before and after its last fix, and what would help."""

import shlex
from dataclasses import dataclass

from akm.recall.repeats import IGNORED, NOT_DELIVERED, rival_of, version_of
from akm.recall.sayings import Saying, Sayings
from akm.text.decoding import fold
from akm.vault.cache.memo_store import fresh_memos
from akm.vault.cache.memos import Memo, Memos
from akm.vault.note import stem_of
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


def repeated_rules(vault: Vault) -> list[RepeatedRule]:
    """Lists the rules that had to be repeated, once for each runtime."""
    by_rule: dict[str, list[Saying]] = {}
    for saying in Sayings(vault.root).all():
        if saying.rule:
            by_rule.setdefault(saying.rule, []).append(saying)
    if not by_rule:
        return []
    memos = fresh_memos(vault)
    found = []
    for address in sorted(by_rule):
        rule = _memo_at(address, memos)
        if rule:
            found += _for_each_runtime(rule, version_of(rule, vault.root), by_rule[address], memos)
    return found


def remedy_for(link: str, rule: Memo, memos: Memos, project: str) -> str:
    """Says why a rule had to be repeated, and which command would help."""
    note = shlex.quote(rule.address)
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
    if link != IGNORED:
        rival = rival_of(rule, memos, project)
        if rival:
            return (
                f'another rule says "{rival.text}"; retire one of them: '
                f"akm archive {shlex.quote(rival.address)}"
            )
    return (
        f"the session had it; give it a guard: akm guard add {note} --command 'PATTERN'. "
        f"An entry file may overrule it: akm why {shlex.quote(rule.text[:_QUOTE_LENGTH])}"
    )


def _for_each_runtime(
    rule: Memo, version: str, sayings: list[Saying], memos: Memos
) -> list[RepeatedRule]:
    """Counts a rule's repeats for each runtime, before and since the rule got its present `version`."""
    was_fixed = any(set(saying.versions) != {version} for saying in sayings)
    found = []
    for runtime in sorted({saying.runtime for saying in sayings}):
        own = [saying for saying in sayings if saying.runtime == runtime]
        latest = own[-1]
        versions = [each for saying in own for each in saying.versions]
        before = len(versions)
        after = None
        if was_fixed:
            after = versions.count(version)
            before -= after
        remedy = None
        if after != 0:
            remedy = remedy_for(latest.link, rule, memos, latest.project)
        found.append(
            RepeatedRule(rule.address, rule.text, runtime, before, after, latest.link, remedy)
        )
    return found


def _memo_at(address: str, memos: Memos) -> Memo | None:
    """Finds the memo with this address. Returns None if it has gone."""
    stem = fold(stem_of(address.partition("#")[0]))
    return next((memo for memo in memos.called(stem) if memo.address == address), None)
