"""Is it working? How often each rule had to be repeated, before and after its last fix."""

import shlex
from dataclasses import dataclass

from akm.recall.repeats import IGNORED, NOT_DELIVERED, rival_of, version_of
from akm.recall.sayings import Saying, Sayings
from akm.text.decoding import fold
from akm.vault.cache.memo_store import fresh_memos
from akm.vault.cache.memos import Memo, Memos
from akm.vault.note import stem_of
from akm.vault.vault import Vault


@dataclass(frozen=True)
class Repeats:
    """`after` is None while nothing has been done. `remedy` is None where the fix has held."""

    rule: str
    text: str
    runtime: str
    before: int
    after: int | None
    link: str
    remedy: str | None


def repeats(vault: Vault) -> list[Repeats]:
    by_rule: dict[tuple[str, str], list[Saying]] = {}
    for saying in (each for each in Sayings(vault.root).all() if each.rule):
        by_rule.setdefault((saying.rule, saying.runtime), []).append(saying)
    if not by_rule:
        return []
    memos, found = fresh_memos(vault), []
    for (rule, runtime), sayings in sorted(by_rule.items()):
        called = memos.called(fold(stem_of(rule.partition("#")[0])))
        if memo := next((each for each in called if each.address == rule), None):
            now, latest = version_of(memo, vault.root), sayings[-1]
            versions = [version for saying in sayings for version in saying.versions]
            is_fixed = any(
                set(s.versions) != {now}
                for (r, _), others in by_rule.items()
                if r == rule
                for s in others
            )
            after = versions.count(now) if is_fixed else None
            remedy = None if after == 0 else remedy_for(latest.link, memo, memos, latest.project)
            found.append(
                Repeats(
                    rule,
                    memo.text,
                    runtime,
                    len(versions) - (after or 0),
                    after,
                    latest.link,
                    remedy,
                )
            )
    return found


def remedy_for(link: str, memo: Memo, memos: Memos, project: str) -> str:
    note = shlex.quote(memo.address)
    if link == NOT_DELIVERED and memo.kind in (
        "preference",
        "rule",
    ):  # each brief has it, if it fits
        return (
            "that session began before it was saved, or got no brief (see `akm audit`); "
            f"a cue brings it up in mid-session: akm cues set {note} 'CUE'"
        )
    if link == NOT_DELIVERED:
        return (
            f"it never reached that session; give it a cue or a pin: akm "
            f"cues set {note} 'CUE', or akm mv {note} --pin"
        )
    if link != IGNORED and (rival := rival_of(memo, memos, project)):
        return f'another rule says "{rival.text}"; retire one of them: akm archive {shlex.quote(rival.address)}'
    return (
        f"the session had it; give it a guard: akm guard add {note} --command 'PATTERN'. "
        f"An entry file may overrule it: akm why {shlex.quote(memo.text[:200])}"
    )
