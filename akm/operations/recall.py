from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from akm.operations.operation import Caller, Operation, Reply, Shared
from akm.parameters import ANYONE, Parameter
from akm.recall.correction import correction_in
from akm.recall.recall import recall, text_for
from akm.text.decoding import decode
from akm.vault.cache.memo_store import fresh_memos
from akm.vault.naming import project_key


@dataclass(frozen=True)
class Recall(Operation):
    """Print the few notes that a request needs, or nothing.

    akm recall "the release failed again at the migration"
    """

    prompt: Annotated[str, Parameter(ANYONE, "The user's request, as they put it.", form="words")]
    project: Annotated[str | None, Parameter(ANYONE, "Default: this folder's.", "NAME")] = None
    session: Annotated[str | None, Parameter(ANYONE, "Skip what this session has had.", "ID")] = (
        None
    )
    shared: Shared = False

    advice = "Call it before a task."

    def run(self, caller: Caller) -> Iterator[Reply]:
        vault = caller.vault
        prompt = (
            decode(piped).text if self.prompt == "-" and (piped := caller.piped()) else self.prompt
        )
        project, shared = (
            project_key(self.project or caller.project_here(vault) or ""),
            self.shared or caller.shared,
        )
        found = recall(
            fresh_memos(vault),
            vault.root,
            prompt,
            project=project,
            session=self.session,
            shared=shared,
        )
        results = [
            {"path": memo.path, "item": memo.item, "text": memo.text, "score": score}
            for memo, score in found
        ]
        text = text_for(found)
        yield Reply(
            [text] if text else [],
            ({"results": results, "text": text, "correction": bool(correction_in(prompt))},),
        )


OPERATION = Recall
