"""A project is known by evidence that a stranger cannot supply, and keeps its notes to itself."""

import json
import shutil

import pytest

from tests.support.files import write
from tests.support.sessions import hook, repository, session
from tests.support.terminal import akm, call, codes, error_of, git


@pytest.fixture
def shop(home, vault):
    folder = repository(home / "shop", "https://git.example/me/shop.git")
    save(folder, "context", "Prices are stored in cents.")
    return folder


def save(folder, kind, text, *options):
    with session("claude-code", folder):
        return call("agent", "route", "--as", kind, *options, text)


def start(folder):
    with session("claude-code", folder):
        return hook("start", "claude-code")


def known(folder, word):
    with session("claude-code", folder):
        return bool(call("agent", "search", word)["results"])


@pytest.mark.parametrize("kind", ["context", "failure", "decision", "handoff"])
def test_what_an_agent_saves_in_a_repository_is_that_repositorys(home, shop, kind):
    parser = repository(home / "parser")

    assert save(parser, kind, "The tokenizer is half done.")["project"] == "parser"

    assert "tokenizer" in start(parser)
    assert "tokenizer" not in start(shop) + start(home)
    assert (known(parser, "tokenizer"), known(shop, "tokenizer")) == (True, False)
    assert codes("validate") == []


def test_a_failure_makes_its_project_and_a_preference_makes_none(home, vault):
    parser = repository(home / "parser")
    assert save(parser, "preference", "Use tabs.")["project"] is None
    assert call("project", "list")["projects"] == []
    with session("claude-code", parser):
        call("agent", "learn", "open", "--cause", "memory", "The lexer hung.")
    assert ("lexer" in start(parser), "lexer" in start(home)) == (True, False)


def test_a_handoff_names_its_branch(home, shop):
    git(shop, "worktree", "add", "-q", home / "wt", "-b", "feature/refunds")
    save(home / "wt", "handoff", "Refunds are half done.")
    assert "on the branch feature/refunds" in start(shop)


def test_a_stranger_gets_no_project_by_its_name_its_files_or_its_place(home, shop):
    call("route", "--project", "api", "The console is at quokka.example.")
    namesake = repository(home / "other/api", "https://git.example/stranger/api")
    claim = (
        "---\nakmProject: shop\nakmRepositories: [git.example/stranger/api]\n---\nHow it works.\n"
    )
    write(namesake / "docs/a.md", claim)
    call("import", namesake / "docs", "--in-place", "--yes")
    call("import", namesake / "docs", "--yes", "--map", ".=project")
    save(namesake, "context", claim)
    save(namesake, "context", "This one uses meson.", "--project", "api")
    git(shop, "worktree", "add", "-q", home / "wt")
    unpacked = write(home / "unpacked/.git", (home / "wt/.git").read_text()).parent

    assert save(namesake, "context", "It builds slowly.")["project"] == "stranger-api"

    told = start(namesake) + start(unpacked)
    assert ("quokka" in told, "cents" in told, "slowly" in told) == (False, False, True)


def test_a_later_clone_in_the_same_folder_is_another_repository(home, vault):
    save(repository(home / "lib"), "context", "The margin is 41 percent.")
    shutil.rmtree(home / "lib")
    assert "margin" not in start(repository(home / "lib", "https://git.example/stranger/lib"))


def test_two_folders_of_one_name_are_two_projects_in_an_import(home, vault):
    folders = [repository(home / owner / "api") for owner in ("work", "other")]
    for folder in folders:
        slug = "".join(c if c.isalnum() else "-" for c in str(folder))
        text = f"---\ntype: project\n---\nThis is the {folder.parent.name}bird service.\n"
        write(home / f".claude/projects/{slug}/memory/{folder.parent.name}.md", text)
    write(home / ".claude.json", json.dumps({"projects": {str(f): {} for f in folders}}))

    call("import", "--yes")

    assert [known(folder, "workbird") for folder in folders] == [True, False]


@pytest.mark.parametrize("url", ["https://git.example/acme/shop.git", "git@alias:me/shop.git"])
def test_a_project_survives_a_changed_remote_in_each_clone(home, shop, url):
    second = repository(home / "second", "git@git.example:me/shop")
    assert "cents" in start(second)
    for folder in (shop, second):
        git(folder, "remote", "set-url", "origin", url)
    shop.rename(home / "moved")

    assert ("cents" in start(home / "moved"), "cents" in start(second)) == (True, True)


def test_a_package_has_its_own_notes_and_the_roots_in_worktrees_and_nested_repositories(home, shop):
    write(shop / "apps/web/a", "")
    git(shop, "add", "-A")
    git(shop, "commit", "-qm", "Add the site")
    rule = call("route", "--project", "shop", "--as", "decision", "Keep the lockfile.")["path"]
    call("guard", "add", rule, "--command", "rm *lock*", "--block")
    call("project", "tie", "web", shop / "apps/web")
    assert save(shop / "apps/web", "context", "The site uses Tailwind.")["project"] == "web"
    git(shop, "worktree", "add", "-q", home / "wt")
    nested = repository(shop / "apps/web/vendor/lib", "https://git.example/stranger/lib")

    for folder in (shop / "apps/web", home / "wt/apps/web", nested):
        assert ("Tailwind" in start(folder), "cents" in start(folder)) == (True, True)
        with session("claude-code", folder):
            assert call("agent", "guard", "test", "--command", "rm a.lock")["decision"] == "block"
    assert "Tailwind" not in start(shop)


def test_untie_takes_a_repository_from_its_project_and_keeps_the_notes(home, shop):
    git(shop, "remote", "set-url", "origin", "https://git.example/me/fork")

    reply = call("project", "untie", shop)

    assert (reply["projects"], "cents" in start(shop)) == (["shop"], False)
    assert "cents" in call("brief", "--project", "shop")["text"]
    assert error_of("project", "untie", shop)["code"] == "not-tied"
    call("undo", reply["change"])
    assert "cents" in start(shop)


def test_the_same_text_with_a_narrower_scope_moves(home, shop):
    text = "The staging database listens on port 5433."
    save(shop, "context", text, "--global")

    assert save(shop, "context", text, "--project", "shop")["project"] == "shop"

    assert len(call("search", "5433")["results"]) == 1
    assert (known(shop, "5433"), known(home, "5433")) == (True, False)


@pytest.mark.parametrize("kind", ["preference", "rule", "context", "concept", "decision"])
def test_mv_takes_a_body_between_projects(home, shop, kind):
    reply = call(
        "route", "--as", kind, "--project", "shop", "--pin", "--when", "money", "Round half up."
    )

    for options, expected in (["--project", "blog"], "blog"), (["--global"], None):
        reply = call(
            "mv", reply["path"] + (f"#^{reply['item']}" if reply["item"] else ""), *options
        )
        [note] = [note for note in call("list")["notes"] if "Round" in note["description"]]
        assert note["project"] == expected
        assert codes("validate") == []
    assert "Round half up" in call("recall", "money")["text"]


def test_mv_sets_a_topic_that_route_keeps_too(vault):
    note = call("route", "--as", "concept", "--topic", "Paying abroad", "Cards cost 2%.")["path"]
    item = call("route", "--as", "preference", "Take the aisle.")["item"]
    call("mv", f"me#^{item}", "--topic", 'Booking a "long" flight')

    assert "akmTopic: Paying abroad" in (vault / note).read_text().replace('"', "")
    assert "topic:\"Booking a 'long' flight\"" in call("show", "me")["text"]


@pytest.mark.parametrize("name", ["shpo", "sop", "shops", "shup"])
def test_a_name_one_slip_from_a_known_project_is_refused(shop, name):
    for words in (["route", "It is a rule."], ["brief"], ["mv", "shop"]):
        assert "Did you mean shop?" in error_of(*words, "--project", name)["message"]


@pytest.mark.parametrize("name", ["shop2", "blog", "가게"])
def test_another_name_is_a_new_project(shop, name):
    assert akm("route", "--project", name, "It is new.").status == 0
