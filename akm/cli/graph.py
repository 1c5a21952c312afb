from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from akm.adapters.ledger import Ledger
from akm.adapters.status import known_targets, status_of
from akm.changes.files import DISK
from akm.cli.session import Session, common_options, pass_session
from akm.config import Config
from akm.display import style
from akm.vault.catalog import Catalog

_SHOWN = 10


@click.command("graph")
@click.argument("note", required=False)
@click.argument("other", metavar="[OTHER_NOTE]", required=False)
@click.option(
    "--html",
    type=click.Path(dir_okay=False, path_type=Path),
    is_flag=False,
    flag_value="akm-graph.html",
    metavar="[FILE]",
    help="Write one self-contained page.",
)
@common_options
@pass_session
def command(session: Session, note: str | None, other: str | None, html: Path | None) -> None:
    """Explore the links between notes.

    \b
    akm graph                   hubs, orphans, uncompiled sources, deprecated notes in use
    akm graph release           its neighbours
    akm graph release rollback  the path between two
    akm graph --html vault.html
    """
    from akm.review.page import write_page
    from akm.search import graph as links  # networkx is slow to import, and --help lists this

    catalog = Catalog(session.vault)
    graph = links.link_graph(catalog)
    counts = {"notes": graph.number_of_nodes(), "links": graph.number_of_edges()}
    if html:
        page = write_page(html, catalog.vault, graph, _runtimes(session.config))
        session.reply([f"Wrote {page}"], counts, {"html": page})
    elif note and other:
        path = links.shortest_path(
            graph, *(links.node(catalog, graph, name) for name in (note, other))
        )
        session.reply(["\n→ ".join(path) or "No links join them."], counts, {"path": path})
    elif note:
        name = links.node(catalog, graph, note)
        to, source = sorted(graph.successors(name)), sorted(graph.predecessors(name))
        lines = [*_section("Links to", to, len(to)), *_section("Linked from", source, len(source))]
        session.reply(
            lines or ["It has no links."], counts, {"links_to": to, "linked_from": source}
        )
    else:
        found = links.overview(catalog, graph)
        lines = [
            f"{counts['notes']:,} notes, {counts['links']:,} links",
            *_section("Hubs", [f"{hub.path} ({hub.backlinks})" for hub in found.hubs]),
            *_section("Orphans", found.orphans),
            *_section("Sources never compiled", found.uncompiled),
            *_section(
                "Deprecated, and in use",
                [f"{d.path} ← {', '.join(d.dependents[:3])}" for d in found.deprecated],
            ),
        ]
        session.reply(lines, counts, found)


def _section(title: str, lines: Sequence[str], shown: int = _SHOWN) -> Iterator[str]:
    if lines:
        yield style(f"{title} ({len(lines):,})", bold=True)
        yield from (f"  {line}" for line in lines[:shown])


def _runtimes(config: Config) -> list[tuple[str, bool]]:
    files = DISK
    ledger = Ledger.load(files)
    statuses = (
        status_of(target, files, ledger)
        for target in known_targets(config, ledger)
        if not target.folder
    )
    return [(s.target.runtime.label, s.loads != "no") for s in statuses if s.block]
