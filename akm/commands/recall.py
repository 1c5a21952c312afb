from dataclasses import dataclass
from typing import Annotated

from akm.calling.caller import Caller
from akm.calling.operation import Operation, Reply
from akm.calling.options import For, Shared
from akm.calling.views import view
from akm.parameters import ANYONE, Parameter
from akm.recall.lasting_phrases import correction_in
from akm.recall.recall import best_for, recall, text_for
from akm.text.decoding import decode
from akm.vault.cache.memo_store import fresh_memos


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
    for_: For = None

    advice = "Call it before a task."

    callers = ANYONE

    def run(self, caller: Caller) -> Reply:
        vault = view(caller, self.project, shared=self.shared, for_=self.for_, as_session=True)
        prompt = (
            decode(piped).text
            if self.prompt == "-" and (piped := caller.terminal.read_stdin())
            else self.prompt
        )
        memos = fresh_memos(vault)
        if self.for_:  # the user only looks, so nothing counts as used
            found = best_for(memos, vault.root, prompt)
        else:
            found = recall(memos, vault.root, prompt, session=self.session)
        results = [
            {
                "path": memo.path,
                "item": memo.item,
                "text": memo.text,
                "score": score,
                "origin": memo.origin,
            }
            for memo, score in found
        ]
        text = text_for(found)
        return Reply(
            [text] if text else [],
            ({"results": results, "text": text, "correction": bool(correction_in(prompt))},),
        )


COMMAND = Recall
