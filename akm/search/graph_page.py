"""`akm graph --html`: one page that needs no network."""

from pathlib import Path

import networkx as nx

from akm.changes.reports import write_report
from akm.text import gist
from akm.text.secrets import mask
from akm.vault.layers import MEMORY, NOTE_FOLDERS


def write_page(
    path: Path, root: Path, graph: "nx.DiGraph[str]", runtimes: list[tuple[str, bool]]
) -> str:
    """`runtimes` are those with an adapter, each with whether it loads."""
    number = {name: index for index, name in enumerate(graph)}
    notes = [
        [
            name,
            gist.shorten(mask(graph.nodes[name]["entry"].description), 160),
            [number[n] for n in graph[name]],
        ]
        for name in graph
    ]
    data = {
        "root": root.as_posix(),
        "folders": NOTE_FOLDERS,
        "start": MEMORY,
        "notes": notes,
        "runtimes": runtimes,
    }
    return write_report(
        path, "search/graph.html", name=root.name, data=data, links=graph.number_of_edges()
    )
