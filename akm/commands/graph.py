from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, NotRequired, TypedDict

from akm.adapters.ledger import Ledger
from akm.adapters.status import known_targets, status_of
from akm.calling.caller import Caller
from akm.calling.operation import Operation, Reply
from akm.changes.files import DISK
from akm.config import Config
from akm.display import (
    counted,
    style,
)
from akm.parameters import (
    FILE,
    USER,
    Parameter,
)
from akm.review.page import write_page
from akm.search import graph as links
from akm.search.graph import Deprecated, Hub, Overview
from akm.vault.catalog import Catalog

_SHOWN = 10
_DEPENDENTS_SHOWN = 3


class Explored(TypedDict):
    """The size of the graph. Which other keys there are depends on what was asked."""

    notes: int
    links: int
    html: NotRequired[str]
    path: NotRequired[list[str]]
    links_to: NotRequired[list[str]]
    linked_from: NotRequired[list[str]]
    hubs: NotRequired[list[Hub]]
    orphans: NotRequired[list[str]]
    uncompiled: NotRequired[list[str]]
    deprecated: NotRequired[list[Deprecated]]


@dataclass(frozen=True)
class Graph(Operation):
    """Explore the links between notes.

    akm graph                   hubs, orphans, uncompiled sources, deprecated notes in use
    akm graph release           its neighbours
    akm graph release rollback  the path between two
    akm graph --html vault.html
    """

    note: Annotated[
        str | None, Parameter(USER, "Show this note's neighbours.", form="argument")
    ] = None
    other: Annotated[
        str | None, Parameter(USER, "Show the path to this note.", "OTHER_NOTE", form="argument")
    ] = None
    html: Annotated[
        Path | None,
        Parameter(
            USER, "Write one self-contained page.", "[FILE]", path=FILE, when_bare="akm-graph.html"
        ),
    ] = None

    result = Explored

    def run(self, caller: Caller) -> Reply:
        catalog = Catalog(caller.vault)
        graph = links.link_graph(catalog)
        result = Explored(notes=graph.number_of_nodes(), links=graph.number_of_edges())
        if self.html:
            runtimes = _runtimes_with_a_block(caller.config)
            result["html"] = write_page(self.html, catalog.vault, graph, runtimes)
            return Reply([f"Wrote {result['html']}"], result)
        if not self.note:
            overview = links.overview(catalog, graph)
            size = f"{counted(result['notes'], 'note')}, {counted(result['links'], 'link')}"
            return Reply([size, *_overview_lines(overview)], (result, overview))
        note = links.node(catalog, graph, self.note)
        if self.other:
            other = links.node(catalog, graph, self.other)
            result["path"] = links.shortest_path(graph, note, other)
            return Reply(["\n→ ".join(result["path"]) or "No links join them."], result)
        result["links_to"] = sorted(graph.successors(note))
        result["linked_from"] = sorted(graph.predecessors(note))
        lines = [
            *_section("Links to", result["links_to"], limit=None),
            *_section("Linked from", result["linked_from"], limit=None),
        ]
        return Reply(lines or ["It has no links."], result)


def _overview_lines(overview: Overview) -> Iterator[str]:
    """Yields the lines that list hubs, orphans, uncompiled sources and deprecated notes in use."""
    yield from _section("Hubs", [f"{hub.path} ({hub.backlinks})" for hub in overview.hubs])
    yield from _section("Orphans", overview.orphans)
    yield from _section("Sources never compiled", overview.uncompiled)
    deprecated = []
    for note in overview.deprecated:
        dependents = ", ".join(note.dependents[:_DEPENDENTS_SHOWN])
        deprecated.append(f"{note.path} ← {dependents}")
    yield from _section("Deprecated, and in use", deprecated)


def _section(title: str, lines: list[str], limit: int | None = _SHOWN) -> Iterator[str]:
    """Writes a title with a count, and the first lines below it. An empty section is left out."""
    if lines:
        yield style(f"{title} ({len(lines):,})", bold=True)
    for line in lines[:limit]:
        yield f"  {line}"


def _runtimes_with_a_block(config: Config) -> list[tuple[str, bool]]:
    """Lists the runtimes that have akm's global block, each with whether that may load."""
    ledger = Ledger.load(DISK)
    found = []
    for target in known_targets(config, ledger):
        if target.folder:
            continue
        status = status_of(target, DISK, ledger)
        if status.block:
            found.append((target.runtime.label, status.loads != "no"))
    return found


COMMAND = Graph
