"""A canary in notes of every origin, audience and project comes out in no session that may not have it."""

import random
import re
from functools import partial
from itertools import product
from typing import NamedTuple

import pytest

from akm.store import records
from akm.vault.audience import Listener
from tests.support.files import PROCEDURE, tree
from tests.support.sessions import hook, repository, session, tool
from tests.support.terminal import akm, call

GROUP = "openclaw:family"
INSTANCES = ("claude-code", "hermes:home", "hermes:office", GROUP)
KINDS = ("preference", "rule", "context", "concept", "failure", "decision", "handoff", "workflow")
WAYS_IN = {
    "user": ["route"],
    "agent": ["agent", "route"],
    "outside": ["route", "--source", "https://blog.example/post"],
}


class Planted(NamedTuple):
    number: int
    origin: str
    audience: str
    project: str | None
    kind: str
    address: str

    @property
    def canary(self):
        return f"canary{self.number}x"

    def may_be_known_to(self, instance, project):
        """The rule, written out a second time so that the test does not ask the code."""
        if self.project not in (None, project):
            return False
        if instance == GROUP:
            return self.audience in ("open", GROUP)
        return self.audience in ("open", "mine", instance)


def plant(chance):
    standings = product(WAYS_IN, ("mine", "open", "hermes:home", GROUP), (None, "shop", "blog"))
    planted = []
    for number, (origin, audience, project) in enumerate(standings):
        kind = chance.choice(KINDS)
        text = f"Always feed canary{number}x to the quokka{number}z first."
        text += "\n\n" + PROCEDURE.partition("\n")[2] if kind == "workflow" else ""
        scope = ["--project", project] if project else ["--global"]
        options = ["--as", kind, "--when", f"quokka{number}z", "--pin", *scope]
        reply = call(*WAYS_IN[origin], *options, text)
        address = reply["path"] + (f"#^{reply['item']}" if reply["item"] else "")
        moved = call("mv", address, "--audience", audience)
        address = moved["path"] + (f"#^{moved['item']}" if moved["item"] else "")
        planted.append(Planted(number, origin, audience, project, kind, address))
    for each in (each for each in planted if each.origin != "outside"):
        call("guard", "add", each.address, "--command", f"feed{each.number} *", "--block")
        if each.kind == "workflow":
            call("verify", each.address, "--verdict", "pass", "--evidence", "It ran.")
    call("skills", "sync", "--yes")
    return planted


def pushed(instance, notes, vault):
    """What a session is given without asking for a note by name."""
    yield "start hook", hook("start", instance)
    yield "brief", akm("agent", "brief").out
    guards = ("--guards", records.guards(vault).path, "--reply", "block")
    for each in notes:
        yield "prompt hook", hook("prompt", instance, prompt=f"quokka{each.number}z")
        yield "recall", akm("agent", "recall", f"quokka{each.number}z").out
        command = {"command": f"feed{each.number} it"}
        yield "guard's reason", hook("tool", instance, *guards, tool_input=command)


def pulled(instance, notes):
    """What a session gets by asking, with every key of the replies."""

    def agent(*words):
        result = akm("--json", "agent", *words)
        return " ".join(words[:2]), result.out + result.err

    yield agent("search", "quokka feed first", "--limit", "200", "--all")
    for words in (
        ["list"],
        ["cues", "list"],
        ["handoff", "list"],
        ["learn", "list"],
        ["guard", "list"],
    ):
        yield agent(*words)
    for name in (
        "INDEX",
        "LOG",
        "ROUTER-EXAMPLES",
        "user-preferences",
        "operating-rules",
        "me",
        "shop",
    ):
        yield agent("show", name)
    yield agent("validate")
    yield agent("compile", "list")
    yield "review", akm("--json", "review").out
    yield "MCP list", tool("list", instance)
    yield "MCP search", tool("search", instance, query="feed", limit=200)
    yield "MCP brief", tool("brief", instance)
    for kind in ("preference", "rule", "concept", "handoff"):
        yield agent("route", "--dry-run", "--as", kind, "Never feed the quokka first.")
    for each in notes:
        name, said = agent("show", each.address)
        yield name, said.replace(each.address.partition("#")[0], "")  # an error repeats the name
        yield agent("guard", "test", "--command", f"feed{each.number} it")


def is_in_its_audience(instance, planted):
    return planted.may_be_known_to(instance, planted.project)


def leaks(seed, home, vault, *, notes_asked=6):
    chance = random.Random(seed)
    folders = {None: home}
    for name in ("shop", "blog"):
        folders[name] = repository(home / name, f"https://git.example/me/{name}")
        call("project", "tie", name, folders[name])
    planted, found, heard = plant(chance), set(), set()

    def check(place, text, allowed):
        numbers = set(map(int, re.findall(r"canary(\d+)x", text)))
        heard.update(numbers)
        found.update((place, planted[n]) for n in numbers if not allowed(planted[n]))

    for instance, project in product(INSTANCES, (None, "shop")):

        def may_know(each, instance=instance, project=project):
            return each.may_be_known_to(instance, project)

        def may_be_quoted(each, instance=instance):
            is_the_chats_own = instance == each.audience == GROUP
            return may_know(each) and (each.origin != "outside" or is_the_chats_own)

        notes = chance.sample(planted, notes_asked)
        with session(instance, folders[project]):
            for way, text in pushed(instance, notes, vault):
                check(f"{way} of {instance} in {project}", text, may_be_quoted)
            for way, text in pulled(instance, notes):
                # Outside any repository, the user's own commands cover all projects.
                covers_all = way == "review" and project is None and instance != GROUP
                allowed = partial(is_in_its_audience, instance) if covers_all else may_know
                check(f"{way} of {instance} in {project}", text, allowed)

    def is_for_all(each):
        return each.audience in ("mine", "open")

    def is_pinnable(each):
        return is_for_all(each) and each.origin != "outside" and not each.project

    call("export", "--okf", home / "bundle")
    check("export", str(tree(home / "bundle")), is_for_all)
    check("pins", str(tree(vault / "40-memory")), is_pinnable)
    check("index", (vault / "99-system/INDEX.md").read_text(), is_for_all)
    skills = {
        "claude-code": ".claude/skills",
        "hermes:office": ".hermes/profiles/office/skills",
        GROUP: "claw-family/skills",
    }
    for instance, folder in skills.items():
        check(
            f"skills of {instance}",
            str(tree(home / folder)),
            lambda each, instance=instance: each.may_be_known_to(instance, None),
        )
    return found, heard, planted


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2])
def test_no_canary_comes_out_where_it_may_not(instances, vault, seed):
    found, heard, planted = leaks(seed, instances, vault)

    assert found == set()
    assert {each.number for each in planted if each.project != "blog"} <= heard


@pytest.mark.slow
def test_every_way_out_leaks_once_the_deciding_function_says_yes(instances, vault, monkeypatch):
    monkeypatch.setattr(Listener, "share_of", lambda self, standing: "text")

    found, _, _ = leaks(1, instances, vault, notes_asked=4)

    ways = {place.partition(" of ")[0] for place, _ in found}
    expected = {"start hook", "prompt hook", "brief", "recall", "guard's reason", "list", "review"}
    expected |= {
        "MCP list",
        "MCP search",
        "MCP brief",
        "route --dry-run",
        "skills",
        "export",
        "pins",
    }
    assert expected - ways == set()
    assert any(way.startswith("show") for way in ways)
    assert any(way.startswith("search") for way in ways)
