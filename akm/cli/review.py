from collections import Counter
from collections.abc import Iterator

import click

from akm.cli.review_keys import decide
from akm.cli.session import Session, pass_session, writing_options
from akm.display import counted, style
from akm.errors import AkmError
from akm.review.items import Item, Kind
from akm.review.queue import DISMISS, KINDS, LATER, LATER_DAYS, queue
from akm.review.settling import Decision, settle
from akm.text import gist

_PER_KIND = 20


@click.command("review")
@click.option("--kind", type=click.Choice(KINDS), help="Only these.")
@click.option(
    "--later", metavar="ID", multiple=True, help=f"Put this item off for {LATER_DAYS} days."
)
@click.option("--dismiss", metavar="ID", multiple=True, help="Never list this item again.")
@writing_options
@pass_session
def command(
    session: Session, kind: Kind | None, later: tuple[str, ...], dismiss: tuple[str, ...]
) -> None:
    """Go through all that needs you, one key for each.

    \b
    akm review
    akm review --kind stale
    """
    vault, named = session.vault, dict.fromkeys(later, LATER) | dict.fromkeys(dismiss, DISMISS)
    items = (
        [i for each in KINDS for i in queue(vault, [each])]
        if named
        else queue(vault, [kind] if kind else KINDS)
    )
    if not named and not (items and session.interactive and session.is_person):
        session.reply(
            _listed(items, limit=len(items) if kind else _PER_KIND),
            {"items": list(map(_as_json, items))},
        )
        return
    if not named:
        session.warn(f"{_tally(items)}. Nothing is changed until you finish.")
    decisions = _named(items, named) if named else decide(items)
    result, receipt = settle(vault, decisions, session.consent)
    lines = [
        f"Settled {counted(result.settled, 'item')}.",
        *(f"Not done: {each}" for each in result.skipped),
        *(
            ["Left for you to run:", *(f"  {each}" for each in result.to_run)]
            if result.to_run
            else []
        ),
    ]
    session.reply(
        lines, {"items": [_as_json(each.item) for each in decisions]}, result, receipt=receipt
    )


def _named(items: list[Item], keys: dict[str, str]) -> list[Decision]:
    if unknown := keys.keys() - {item.id for item in items}:
        raise AkmError("usage", f"No item has the id {min(unknown)}. See `akm review --json`.")
    return [
        Decision(item, action)
        for item in items
        for action in item.actions
        if action.key == keys.get(item.id)
    ]


def _as_json(item: Item) -> dict[str, object]:
    keys = ("id", "kind", "path", "item", "text", "why", "groups", "evidence")
    return {key: getattr(item, key) for key in keys} | {
        "actions": [action.command for action in item.actions]
    }


def _tally(items: list[Item]) -> str:
    kinds = ", ".join(
        f"{count:,} {kind}" for kind, count in Counter(item.kind for item in items).items()
    )
    return f"{counted(len(items), 'item')}: {kinds}"


def _listed(items: list[Item], limit: int) -> Iterator[str]:
    shown = Counter[str]()
    for item in items:
        shown[item.kind] += 1
        if shown[item.kind] <= limit:
            text = gist.shorten(gist.plain(item.text), 160)
            yield f"{item.id} {style(item.kind, fg='cyan')} {style(text, bold=True)}"
            yield f"    why: {item.why}"
            yield f"    {item.actions[0].label}: {item.actions[0].command}"
    if any(count > limit for count in shown.values()):
        yield f"At most {limit} of each kind are shown; --kind has them all."
    yield (
        f"{_tally(items)}. Put one off with `akm review --later ID`, or `--dismiss ID`."
        if items
        else "Nothing waits for you."
    )
