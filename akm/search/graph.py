"""`akm graph`: the vault's links, on networkx."""

from dataclasses import dataclass

import networkx as nx

from akm.errors import AkmError
from akm.vault.catalog import Catalog
from akm.vault.layers import MEMORY, is_live
from akm.vault.note import is_conflict_copy
from akm.vault.sources import uncompiled

_HUBS = 10


@dataclass(frozen=True)
class Hub:
    path: str
    backlinks: int


@dataclass(frozen=True)
class Deprecated:
    path: str
    dependents: list[str]


@dataclass(frozen=True)
class Overview:
    orphans: list[str]
    hubs: list[Hub]
    uncompiled: list[str]  # sources that no knowledge note links to
    deprecated: list[Deprecated]


def link_graph(catalog: Catalog) -> "nx.DiGraph[str]":
    """Notes are nodes, with their catalog entry. The index and the log are not notes."""
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from(
        (e.path, {"entry": e}) for e in catalog.notes() if not is_conflict_copy(e.path)
    )
    for source, _, target, _ in catalog.links():
        found = catalog.resolve(target, source)
        if len(found) == 1 and found[0] != source and source in graph and found[0] in graph:
            graph.add_edge(source, found[0])
    return graph


def overview(catalog: Catalog, graph: "nx.DiGraph[str]") -> Overview:
    entries = {path: graph.nodes[path]["entry"] for path in graph}
    live = [path for path in graph if is_live(path) and entries[path].trust != "deprecated"]
    most_linked = sorted(live, key=lambda path: -graph.in_degree(path))[:_HUBS]
    deprecated = (
        Deprecated(
            path,
            [p for p in graph.predecessors(path) if is_live(p) and not graph.has_edge(path, p)],
        )
        for path in graph
        if entries[path].trust == "deprecated"
    )
    return Overview(
        orphans=[path for path in live if not graph.degree(path) and not path.startswith(MEMORY)],
        hubs=[Hub(path, graph.in_degree(path)) for path in most_linked if graph.in_degree(path)],
        uncompiled=[source.path for source in uncompiled(catalog)],
        deprecated=[each for each in deprecated if each.dependents],
    )


def node(catalog: Catalog, graph: "nx.DiGraph[str]", reference: str) -> str:
    path = catalog.find(reference).path
    if path not in graph:
        raise AkmError("not-a-note", f"{path} is not a note in a layer, so it is not in the graph.")
    return path


def shortest_path(graph: "nx.DiGraph[str]", start: str, end: str) -> list[str]:
    """Along links in either direction. Empty where there is no way."""
    try:
        return list(nx.shortest_path(graph.to_undirected(as_view=True), start, end))
    except nx.NetworkXNoPath:
        return []
