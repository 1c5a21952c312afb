"""Asking the real runtimes, and learning in one what the next session of another is given."""

import json

import pytest

from akm.errors import AkmError
from akm.tasks.model import model_of_runtime
from tests.support.files import write
from tests.support.model import has_tools, text_of

pytestmark = pytest.mark.runtimes

KEYS = {"claude-code": "ANTHROPIC_API_KEY", "codex": "STUB_KEY", "gemini": "GEMINI_API_KEY"}
CHEAP = {"claude-code": "haiku", "codex": "luna", "gemini": "flash-lite"}
LONGEST_REQUEST = 2500  # characters; a runtime's own system prompt is several times that


@pytest.mark.parametrize("cli", KEYS, indirect=True)
def test_a_question_is_short_cheap_and_counted_and_leaves_no_transcript(cli, model, home):
    skill = "---\nname: heron\ndescription: Birds.\n---\nPRIVATE WORDS"
    write(home / ".agents/skills/heron/SKILL.md", skill)

    answer = model_of_runtime(cli.name).reply_to("Is $heron a bird?")

    [request] = model.requests
    assert (answer.text, answer.tokens, has_tools(request)) == ("done", 12, False)
    assert CHEAP[cli.name] in request.get("model", answer.model)
    assert len(text_of(request)) < LONGEST_REQUEST
    assert "PRIVATE WORDS" not in text_of(request)
    assert list(home.rglob("*.jsonl")) == []


@pytest.mark.parametrize("cli", KEYS, indirect=True)
def test_a_runtime_with_no_login_says_how_to_get_one(cli, monkeypatch):
    monkeypatch.delenv(KEYS[cli.name])
    with pytest.raises(AkmError, match=f"is not logged in .*`{cli.program}"):
        model_of_runtime(cli.name).reply_to("Is a heron a bird?")


@pytest.mark.parametrize("cli", ["claude-code"], indirect=True)
def test_a_token_in_claude_codes_settings_is_a_login(cli, home, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    write(home / ".claude/settings.json", json.dumps({"env": {"CLAUDE_CODE_OAUTH_TOKEN": "dummy"}}))
    assert model_of_runtime(cli.name).reply_to("Is a heron a bird?").text == "done"


@pytest.mark.parametrize("cli", ["openclaw"], indirect=True)
def test_one_of_several_openclaw_agents_can_be_asked(cli, home):
    path = home / ".openclaw/openclaw.json"
    config = json.loads(path.read_text())
    config["agents"] |= {"ownership": "explicit", "entries": {"main": {}, "work": {}}}
    write(path, json.dumps(config))
    assert model_of_runtime("openclaw:work").reply_to("Is a heron a bird?").text == "done"
