"""The lesson after a failed command. Even rows were tuned on, and odd ones were not.

The outputs are real. A model wrote each lesson for another instance of the same error.
"""

from collections import Counter

import akm
from akm.recall.known_errors import knowing
from akm.vault.audience import ANY_AGENT
from akm.vault.cache.memo_store import fresh_memos
from benchmarks.recall import lived_in, print_shares
from benchmarks.scratch import rows, scratch_home


def report() -> None:
    errors = rows("errors")
    with scratch_home() as home:
        vault, _ = lived_in(home / "akm", rows("memories"))
        for error in errors:
            lesson = error["lesson"]
            if lesson:
                options = {"as_": lesson["as"], "when": lesson["when"]}
                routed, _ = akm.route(lesson["text"], vault=vault.root, **options)
                error["wants"] = routed.path
        memos = fresh_memos(vault).heard_by(ANY_AGENT.working_on(("shop",)))
        for name, half in (("tuned on", errors[::2]), ("not tuned on", errors[1::2])):
            right = Counter[str]()
            asked = Counter[str]()
            for error in half:
                found = [memo.path for memo, _ in knowing(memos, error["command"], error["output"])]
                kinds = ["silent"]
                wanted = []
                if error["lesson"]:
                    kinds = ["delivered", error["lesson"]["form"]]
                    wanted = [error["wants"]]
                asked.update(kinds)
                if found == wanted:
                    right.update(kinds)
            print_shares(name, right, asked)
