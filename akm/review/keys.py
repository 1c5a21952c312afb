"""A review at the terminal: one key for each item. Nothing is written before the person leaves."""

from contextlib import suppress

from akm.display import style
from akm.review.items import Action, Item
from akm.review.settling import Decision
from akm.terminal import Terminal
from akm.text import gist

_ENTER, _SKIP, _GROUP, _BACK, _QUIT = ("\r", "\n"), " ", "g", "b", "q"
_SAMPLES = 5

Step = dict[str, Action | None]  # what one key did, by the ids of the items


def decide(terminal: Terminal, items: list[Item]) -> list[Decision]:
    steps: list[Step] = []
    with suppress(KeyboardInterrupt, EOFError):
        while True:
            seen = {name for step in steps for name in step}
            left = [item for item in items if item.id not in seen]
            if left:
                _show(terminal, left[0], f"{len(seen) + 1} of {len(items)}")
            else:
                terminal.say(f"\nThat was all. {style('[Enter] finish  [b] back', dim=True)}")
            if (step := _step(terminal, left)) is None:
                break
            steps = [*steps, step] if step else steps[:-1]
    chosen = {name: action for step in steps for name, action in step.items()}
    return [Decision(item, action) for item in items if (action := chosen.get(item.id))]


def _step(terminal: Terminal, left: list[Item]) -> Step | None:
    """Empty to go back, and None to leave."""
    while (key := _key(terminal)) != _QUIT and (left or key not in _ENTER):
        if key == _BACK:
            return {}
        if left and key == _GROUP:
            if step := _group_step(terminal, left):
                return step
            _show(terminal, left[0], "again")
        elif left and (step := _applied(terminal, key, left[:1])):
            return step
    return None


def _applied(terminal: Terminal, key: str, items: list[Item]) -> Step:
    """Enter gives each its own suggestion. An item that has no such key is left for later."""
    if key == _SKIP:
        return dict.fromkeys(item.id for item in items)
    step: Step = {}
    for item in items:
        fitting = (
            item.actions[:1]
            if key in _ENTER
            else [each for each in item.actions if each.key == key]
        )
        if fitting:
            step[item.id] = fitting[0]
    if labels := dict.fromkeys(action.label for action in step.values() if action):
        terminal.say(style(f"  → {', '.join(labels)}", fg="green"))
    return step


def _group_step(terminal: Terminal, left: list[Item]) -> Step:
    first = left[0]
    groups = {
        name: [i for i in left if i.kind == first.kind and name in i.groups]
        for name in first.groups
    }
    names = list(groups)
    if len(names) > 1:
        terminal.say(
            "  "
            + "  ".join(f"[{n}] {len(groups[name])} {name}" for n, name in enumerate(names, 1)),
        )
        key = _key(terminal)
        names = [name for n, name in enumerate(names, 1) if key == str(n)]
    if not names:
        return {}
    members = groups[names[0]]
    for item in members[:_SAMPLES]:
        terminal.say(style(f"    {gist.shorten(gist.plain(item.text), 45)}", dim=True))
    terminal.say(f"  For all {len(members)} {names[0]}: which key? [b] back")
    return _applied(terminal, _key(terminal), members)


def _show(terminal: Terminal, item: Item, position: str) -> None:
    suggested, *others = item.actions
    place = f"{item.path}#^{item.item}" if item.item else item.path or ""
    keys = [f"[{action.key}] {action.label}" for action in others]
    keys += ["[space] skip", *(["[g] group"] if item.groups else []), "[b] back", "[q] finish"]
    offered = "  ".join(key.replace(" ", "\xa0") for key in keys)

    lines = [
        f"\n{style(item.kind, fg='cyan', bold=True)}, {position}  {style(place, dim=True)}",
        *(style(line, bold=True) for line in _wrapped(item.text)),
        *_wrapped(f"Why: {item.why}"),
        f"  {style(f'[Enter] {suggested.label}', fg='green')}",
        *(style(line.replace("\xa0", " "), dim=True) for line in _wrapped(offered)),
    ]
    for line in lines:
        terminal.say(line)


def _wrapped(text: str) -> list[str]:
    """By the width on screen, where a Hangul syllable takes two cells."""
    from rich.console import Console
    from rich.text import Text

    console = Console(stderr=True)
    return [
        f"  {line.plain.rstrip()}" for line in Text(text).wrap(console, min(console.width, 100) - 4)
    ]


def _key(terminal: Terminal) -> str:
    """The end of input leaves."""
    return terminal.read_key() or _QUIT
