"""Bringing the keys that akm owns in runtimes' config files to the state that it wants."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from akm.adapters.config_text import with_setting, without_setting
from akm.adapters.ledger import Ledger, Owned
from akm.changes.changeset import ChangeSet
from akm.changes.patch import common_prefix
from akm.config import tilde
from akm.errors import AkmError
from akm.runtimes.configs import Setting, as_dict, as_list, dig, parse_config


def reconcile(changes: ChangeSet, ledger: Ledger) -> None:
    """Remove what no installation wants any more, and add what is wanted and absent.

    A file's keys all come out, last first, before the wanted ones go in, so that each removal
    meets the text that its addition left.
    """
    wanted = [setting for entry in ledger.installations for setting in entry.settings]
    for name in dict.fromkeys(s.path for s in (*wanted, *(o.setting for o in ledger.owned))):
        here = [setting for setting in wanted if setting.path == name]
        owned = [record for record in ledger.owned if record.setting.path == name]
        if all(o.setting in here for o in owned) and all(s.is_set(changes) for s in here):
            continue
        path = Path(name)
        text = changes.text(path)
        for record in reversed(owned):
            text = _remove(text, record)
            ledger.owned.remove(record)
        for setting in here:
            if not setting.is_in(parse_config(text, setting.syntax, path)):
                text, record = _add(text, setting)
                ledger.owned.append(record)
        ledger.write(changes, path, text, ChangeSet.write_text)


def _add(text: str, setting: Setting) -> tuple[str, Owned]:
    before = _parsed(text, setting)
    if setting.syntax == "text":
        after = setting.value if not text else None
    elif not setting.element and dig(before, *setting.keys) is not None:
        after = None
    else:
        after = _checked(
            lambda: with_setting(text, setting),
            setting,
            lambda data: setting.is_in(data) and _rest(data, setting) == _rest(before, setting),
        )
    if after is None:
        raise _by_hand(setting, "has something else where akm would add", "Remove it")
    keys = setting.keys
    existing = sum(dig(before, *keys[:depth]) is not None for depth in range(1, len(keys) + 1))
    start = common_prefix(text, after)
    end = common_prefix(text[start:][::-1], after[start:][::-1])
    return after, Owned(
        setting, existing, text[start : len(text) - end], after[start : len(after) - end], start
    )


def _remove(text: str, record: Owned) -> str:
    setting = record.setting
    data = _parsed(text, setting)
    if not setting.is_in(data):
        return text  # the user has removed it, or made it their own
    if setting.syntax == "text":
        return ""

    def is_gone(after: Any) -> bool:
        return not setting.is_in(after) and _rest(after, setting) == _rest(data, setting)

    def exactly() -> str:
        start = (
            record.offset
            if text.startswith(record.added, record.offset)
            else text.index(record.added)
        )
        return text[:start] + record.displaced + text[start + len(record.added) :]

    # The containers that akm made go too, unless they hold something else by now.
    rest, keys = _rest(data, setting), setting.keys
    empty = (d for d in range(record.existing + 1, len(keys) + 1) if not dig(rest, *keys[:d]))
    depth = next(empty, len(keys) + setting.element)
    for attempt in (exactly, lambda: without_setting(text, setting, data, depth)):
        if (after := _checked(attempt, setting, is_gone)) is not None:
            return after
    raise _by_hand(setting, "is laid out so that akm cannot safely remove", "Remove it by hand")


def _checked(edit: Callable[[], str], setting: Setting, holds: Callable[[Any], bool]) -> str | None:
    """The edited text, if it parses to the data that was meant."""
    try:
        text = edit()
        return text if holds(_parsed(text, setting)) else None
    except (AkmError, ValueError, TypeError, AttributeError, RecursionError):
        return None


def _rest(data: Any, setting: Setting, depth: int = 0) -> Any:
    """The data without the setting, and without the containers that only held it."""
    if depth == len(setting.keys):
        if not setting.element:
            return None if data == setting.value else data
        return [each for each in as_list(data) if each != setting.value] or (
            None if isinstance(data, list) else data
        )
    if data is not None and not isinstance(data, dict):
        return data
    key = setting.keys[depth]
    others = {k: v for k, v in as_dict(data).items() if k != key}
    inner = _rest(dig(data, key), setting, depth + 1)
    return (others if inner is None else {**others, key: inner}) or None


def _parsed(text: str, setting: Setting) -> Any:
    return parse_config(text, setting.syntax, Path(setting.path))


def _by_hand(setting: Setting, problem: str, remedy: str) -> AkmError:
    what = ".".join(setting.keys) or "its own text"
    message = (
        f"{tilde(setting.path)} {problem} {what}; nothing was changed. {remedy}, and try again."
    )
    return AkmError("config-conflict", message)
