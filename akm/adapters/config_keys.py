"""Bringing the keys that akm owns in runtimes' config files to the state that it wants.

Every edit is checked by parsing its result. One that cannot be made is skipped, and the rest go on.
"""

import copy
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from akm.adapters.config_text import spelled, ways_to_add, without_value
from akm.adapters.ledger import Ledger, Owned
from akm.changes.changeset import ChangeSet
from akm.changes.files import is_writable
from akm.changes.patch import common_prefix
from akm.errors import AkmError
from akm.findings import Finding, report
from akm.runtimes.configs import Place, Setting, as_dict, as_list, dig, parse_config


class _CannotEditError(Exception):
    """Why a setting is left to the user."""


def reconcile(changes: ChangeSet, ledger: Ledger) -> list[Finding]:
    """Remove what no installation wants any more, and add what is wanted and absent."""
    wanted = [setting for entry in ledger.installations for setting in entry.settings]
    names = dict.fromkeys(s.path for s in (*wanted, *(o.setting for o in ledger.owned)))
    return [
        finding
        for name in names
        for finding in _reconcile_file(changes, ledger, name, [s for s in wanted if s.path == name])
    ]


def _reconcile_file(
    changes: ChangeSet, ledger: Ledger, name: str, wanted: list[Setting]
) -> Iterator[Finding]:
    path, owned = Path(name), [record for record in ledger.owned if record.setting.path == name]
    text = before = changes.text(path)
    former: dict[tuple[str, ...], Any] = {}  # what others have added to an entry that is renewed
    for record in reversed(owned):  # last first, so that each meets the text that its addition left
        setting = record.setting
        if setting in wanted and _holds(text, setting):
            continue
        try:
            former.setdefault(tuple(setting.keys), _additions(text, setting))
            text = _editable(path, text, _without(text, record))
            ledger.owned.remove(record)
        except _CannotEditError as error:
            yield _skipped(setting, error, "Remove")
    for setting in wanted:
        try:
            if not _holds(text, setting):
                after, record = _with(text, setting, former.get(tuple(setting.keys), {}))
                text = _editable(path, text, after)
                ledger.owned.append(record)
        except _CannotEditError as error:
            yield _skipped(setting, error, "Add")
    if text != before:
        ledger.write(changes, path, text, ChangeSet.write_text)


def _with(text: str, setting: Setting, additions: dict[str, Any]) -> tuple[str, Owned]:
    data, keys = _parsed(text, setting), setting.keys
    if setting.syntax == "text":  # the user's own lines in akm's file stay, below
        return setting.value + text, Owned(setting, 0, "", setting.value, 0)
    if not setting.element and dig(data, *keys) is not None:
        raise _CannotEditError("it has something else in that place")
    written = replace(setting, value=setting.value | additions) if additions else setting

    def is_added(after: Any) -> bool:
        place = written.place_in(after)
        return place is not None and _pruned(_deleted(after, place)) == _pruned(data)

    after = _first_that(is_added, setting, *ways_to_add(text, written))
    existing = sum(dig(data, *keys[:depth]) is not None for depth in range(1, len(keys) + 1))
    start = common_prefix(text, after)
    end = common_prefix(text[start:][::-1], after[start:][::-1])
    displaced, added = text[start : len(text) - end], after[start : len(after) - end]
    return after, Owned(setting, existing, displaced, added, start)


def _without(text: str, record: Owned) -> str:
    """An entry goes whole: half of one can stop the runtime. A hook beside akm's stays."""
    setting = record.setting
    data = _parsed(text, setting)
    if setting.is_wrapped_in(data):
        raise _CannotEditError("its command has been made part of one of yours")
    if (place := setting.place_in(data)) is None:
        return text  # the user has removed it, or made it their own
    if setting.syntax == "text":
        return text.replace(setting.value, "", 1)
    if len(place) > len(setting.keys) + 1 and len(dig(data, *place[:-1])) == 1:
        place = place[: len(setting.keys) + 1]  # the group goes with its only hook
    rest = _deleted(data, place)
    # So do the containers that akm made, unless they hold something else by now.
    made = (place[:depth] for depth in range(record.existing + 1, len(place)))
    place = next((outer for outer in made if not _pruned(dig(rest, *outer))), place)

    def exactly() -> str:
        is_in_place = text.startswith(record.added, record.offset)
        start = record.offset if is_in_place else text.index(record.added)
        return text[:start] + record.displaced + text[start + len(record.added) :]

    def is_gone(after: Any) -> bool:
        has_husk = setting.is_entry and dig(after, *setting.keys) is not None
        return not has_husk and bool(_pruned(after) == _pruned(rest))

    return _first_that(
        is_gone, setting, exactly, lambda: without_value(text, setting.syntax, place)
    )


def _additions(text: str, setting: Setting) -> dict[str, Any]:
    data = _parsed(text, setting)
    is_ours = setting.is_entry and setting.place_in(data)
    found = as_dict(dig(data, *setting.keys)) if is_ours else {}
    return {key: value for key, value in found.items() if key not in setting.value}


def _first_that(holds: Callable[[Any], bool], setting: Setting, *edits: Callable[[], str]) -> str:
    """The first edited text that parses to the data that was meant."""
    for edit in edits:
        try:
            if holds(_parsed(text := edit(), setting)):
                return text
        except (
            _CannotEditError,
            ValueError,
            TypeError,
            LookupError,
            AttributeError,
            RecursionError,
        ):
            continue
    raise _CannotEditError("it is laid out so that akm cannot edit it safely")


def _deleted(data: Any, place: Place) -> Any:
    data = copy.deepcopy(data)
    del dig(data, *place[:-1])[place[-1]]
    return data


def _pruned(data: Any) -> Any:
    """Without the containers that hold nothing, which come and go with akm's keys."""
    if isinstance(data, dict):
        return {k: inner for k, v in data.items() if (inner := _pruned(v)) is not None} or None
    return list(map(_pruned, as_list(data))) or (None if data in ([], "") else data)


def _holds(text: str, setting: Setting) -> bool:
    try:
        return setting.is_in(_parsed(text, setting))
    except _CannotEditError:
        return False


def _editable(path: Path, before: str, after: str) -> str:
    if after != before and not is_writable(path):
        raise _CannotEditError("it is read-only")
    return after


def _parsed(text: str, setting: Setting) -> Any:
    try:
        return parse_config(text, setting.syntax)
    except AkmError as error:
        raise _CannotEditError(error.message) from None


def _skipped(setting: Setting, error: _CannotEditError, verb: str) -> Finding:
    where = f"{'in the list' if setting.element else 'as'} {'.'.join(setting.keys) or 'text'}"
    return report(
        "setting-skipped",
        f"{error}. {verb} this by hand, {where}: {spelled(setting)}",
        setting.path,
    )
