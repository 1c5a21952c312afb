from collections.abc import Iterator

import click

from akm.cli.session import TAKES_TEXT, Session, common_options, pass_session
from akm.cli.terminal import style
from akm.search.search import Hit, search


@click.command("search", context_settings=TAKES_TEXT)
@click.argument("query", nargs=-1, required=True)
@click.option("--layer", help="Only this layer.")
@click.option("--tag", help="Only notes with this tag.")
@click.option("--project", metavar="NAME", help="Only this project's notes.")
@click.option("--limit", type=click.IntRange(1, 1000), default=10, show_default=True, metavar="N")
@click.option("--all", "everything", is_flag=True, help="Archived and superseded notes too.")
@common_options
@pass_session
def command(
    session: Session,
    query: tuple[str, ...],
    layer: str | None,
    tag: str | None,
    project: str | None,
    limit: int,
    everything: bool,
) -> None:
    """Find notes, by words or by a plain question.

    \b
    akm search how do we roll back a release
    akm search 배포 규칙 --layer procedure
    """
    hits = search(
        session.vault,
        " ".join(query),
        layer=layer,
        tag=tag,
        project=project,
        limit=limit,
        everything=everything,
    )
    session.reply(_lines(hits), {"results": hits})


def _lines(hits: list[Hit]) -> Iterator[str]:
    for hit in hits:
        yield f"{style(f'{hit.path}:{hit.line}', bold=True)}  {hit.description}"
        if not hit.snippet.startswith(hit.description.rstrip("…")):
            yield f"    {hit.snippet}"
    if not hits:
        yield "Nothing found. Try other words, or --all to take in the archive."
