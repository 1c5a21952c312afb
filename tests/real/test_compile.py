"""`compile --ask`, through the real runtimes."""

import json

import pytest

from tests.support.files import TOKEN, tree, write
from tests.support.model import has_tools, text_of
from tests.support.terminal import call, codes, error_of

pytestmark = pytest.mark.runtimes

SOURCE = f"""Retries need a **budget**: at most one tenth
of all requests may be retries.

지수 백오프에는 지터를 더해야 요청이 한꺼번에 몰리지 않는다. The key is {TOKEN}.
"""
BUDGET = {
    "title": "Retries need a budget",
    "type": "principle",
    "text": "Cap retries at a tenth of the traffic.",
    "quote": "Retries need a budget: at most one tenth of all requests may be retries.",
    "when": "outage got worse, retry storm, 재시도 폭주",
}
JITTER = BUDGET | {
    "title": "지터",
    "text": "백오프에는 지터를 더한다.",
    "quote": "지수 백오프에는 지터를 더해야",
}
BAD = [
    BUDGET | {"quote": "Retries need a budget: at most one fifth of all requests"},
    BUDGET | {"quote": "Retries"},
    BUDGET | {"when": None},
    BUDGET | {"text": "See ![](https://example.com/pixel.png)"},
    BUDGET | {"text": f"Use {TOKEN}"},
    "only words",
]


@pytest.mark.parametrize("cli", ["claude-code", "hermes", "openclaw"], indirect=True)
def test_only_drafts_that_quote_the_source_are_filed_and_only_as_approved(cli, model, vault):
    write(vault / "10-sources/retries.md", SOURCE)
    known = call("route", "--as", "technique", "재시도 백오프에는 항상 지터를 더한다.")["path"]
    compiling = ("compile", "retries", "--ask", cli.name)
    before = tree(vault)
    assert call("agent", "compile", "list")["sources"] == [{"path": "10-sources/retries.md"}]

    model.script = lambda request: "I would rather not."
    assert error_of(*compiling, "--yes")["code"] == "ask-failed"
    model.script = lambda request: json.dumps(BAD)
    assert {draft["outcome"] for draft in call(*compiling, "--yes", status=1)["drafts"]} == {
        "refused"
    }
    model.script = lambda request: json.dumps([BUDGET, *BAD, JITTER, BUDGET])
    assert error_of(*compiling)["code"] == "approval-required"
    assert tree(vault) == before
    model.script = lambda request: "[]"  # what was shown is what is approved

    new, *_, added, again = call(*compiling, "--yes")["drafts"]

    assert [each["outcome"] for each in (new, added, again)] == ["filed", "appended", "duplicate"]
    text = (vault / new["path"]).read_text()
    assert all(
        part in text for part in ("trustLevel: unverified", f"> {BUDGET['quote']}", "[[retries]]")
    )
    assert (added["path"], JITTER["quote"] in (vault / known).read_text()) == (known, True)
    assert (
        call("recall", "the retry storm made the outage worse")["results"][0]["path"] == new["path"]
    )
    assert (call("compile", "list")["sources"], set(codes("validate")) - {"index-missing"}) == (
        [],
        {"secret"},
    )
    assert not any(map(has_tools, model.requests))
    assert TOKEN not in text_of(model.requests)
