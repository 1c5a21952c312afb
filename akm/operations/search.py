from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Annotated

from akm.layout import style
from akm.operations.operation import Caller, Operation, Reply, Shared
from akm.parameters import ANYONE, Parameter
from akm.search.search import Hit, search


@dataclass(frozen=True)
class Search(Operation):
    """Find notes, by words or by a plain question.

    akm search how do we roll back a release
    akm search 배포 규칙 --layer procedure
    """

    query: Annotated[str, Parameter(ANYONE, form="words")]
    layer: Annotated[str | None, Parameter(ANYONE, "Only this layer.")] = None
    tag: Annotated[str | None, Parameter(ANYONE, "Only notes with this tag.")] = None
    project: Annotated[str | None, Parameter(ANYONE, "Only this project's notes.", "NAME")] = None
    limit: Annotated[int, Parameter(ANYONE, "How many.", "N", bounds=(1, 1000))] = 10
    everything: Annotated[
        bool, Parameter(ANYONE, "Archived and superseded notes too.", name="all")
    ] = False

    shared: Shared = False

    def run(self, caller: Caller) -> Iterator[Reply]:
        hits = search(caller.vault, **vars(replace(self, shared=self.shared or caller.shared)))
        yield Reply(_lines(hits), ({"results": hits},))


def _lines(hits: list[Hit]) -> Iterator[str]:
    for hit in hits:
        yield f"{style(f'{hit.path}:{hit.line}', bold=True)}  {hit.description}"
        if not hit.snippet.startswith(hit.description.rstrip("…")):
            yield f"    {hit.snippet}"
    if not hits:
        yield "Nothing found. Try other words, or --all to take in the archive."


OPERATION = Search
