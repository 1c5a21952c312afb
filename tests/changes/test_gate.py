"""No secret reaches git, the cache or the screen, whichever way it comes."""

import json
import os

import pytest

from akm.secrets import find_secrets
from tests.support.files import TOKEN, add_note, tree, write
from tests.support.terminal import akm, at_terminal, call, codes, error_of, git


def stored(vault):
    """All that git and akm's own folder hold."""
    own = [path.read_bytes() for path in (vault / ".akm").rglob("*") if path.is_file()]
    return git(vault, "log", "--all", "-p", "-a").replace("\0", "").encode() + b"".join(own)


@pytest.mark.parametrize(
    "command",
    [
        ("validate", "--accept", "link-broken", "--reason", f"key {TOKEN}"),
        ("route", "--into", "typed", "One more line."),
        ("mv", "typed", "renamed"),
        ("mv", "linked", "renamed"),
        ("archive", "typed"),
        ("verify", "typed", "--verdict", "pass", "--evidence", "Read it."),
    ],
)
@pytest.mark.parametrize("dry", [(), ("--dry-run",)])
def test_a_change_that_would_store_a_secret_is_refused_whole(vault, command, dry):
    add_note(vault, "20-knowledge/linked.md", "[[nowhere]]")
    add_note(vault, "20-knowledge/typed.md", f"key {TOKEN} [[linked]]\n", aliases=f"[{TOKEN}]")
    before = tree(vault)
    error = call(*command, *dry, status=1)
    assert "holds a GitHub token" in str(error)
    assert tree(vault) == before
    call("search", "key")
    assert TOKEN.lower().encode()[4:] not in stored(vault).lower() + str(error).lower().encode()


def test_fix_mends_the_other_notes(vault):
    write(vault / "20-knowledge/concepts/a.md", f"key {TOKEN}")
    write(vault / "20-knowledge/concepts/b.md", "Herons wade.")
    found = call("validate", "--fix", status=1)["findings"]
    assert {finding["path"] for finding in found} == {"20-knowledge/concepts/a.md"}


def test_a_secret_in_a_file_name_is_neither_shown_nor_cached_nor_pushed(home, vault):
    git(home, "init", "--bare", "remote.git")
    write(vault / f"20-knowledge/{TOKEN}.md", "Herons wade.")
    write(home / f"notes/{TOKEN}.md", "Egrets are white.")
    commands = (
        ["validate"],
        ["sync", "--remote", home / "remote.git"],
        ["import", "notes", "--yes"],
    )
    for command in (
        *commands,
        ["search", "herons"],
        ["show", TOKEN],
        ["graph"],
        ["validate", "--fix"],
    ):
        for form in ([], ["--json"]):
            result = akm(*command, *form)
            assert TOKEN not in result.out + result.err
    assert "secret" in codes("validate")
    assert git(home / "remote.git", "branch") == ""
    assert TOKEN.encode() not in stored(vault)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_an_allowed_value_is_allowed_everywhere_and_no_other(home, vault, encoding):
    write(home / "notes/a.md", "See ![[k.txt]]")
    write(home / "notes/k.txt", f"token {TOKEN}".encode(encoding))
    assert [f["code"] for f in call("import", "notes", "--dry-run")["findings"]] == ["secret"]
    config = home / ".config/akm/config.toml"
    write(
        config, config.read_text() + f'allow_secrets = ["{find_secrets(TOKEN)[0].fingerprint}"]\n'
    )

    assert call("import", "notes", "--yes")["findings"] == []
    assert (vault / "10-sources/attachments/k.txt").exists()
    assert (
        TOKEN in call("show", call("route", "--as", "tool", f"A test id: {TOKEN}")["path"])["text"]
    )
    assert "secret" not in codes("validate")


def test_a_note_that_waits_for_its_commit_is_screened_again(vault):
    lock = write(vault / ".git/index.lock", "")
    note = vault / call("route", "--as", "concept", "Herons wade.")["path"]
    lock.unlink()
    write(note, f"{note.read_text()}{TOKEN}\n")
    assert call("route", "--as", "concept", "Egrets are white.")["commit"]
    assert TOKEN not in git(vault, "log", "-p")


def test_a_note_is_committed_later_when_the_run_is_interrupted_after_the_write(vault, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patched:
        patched.setattr("akm.vault.git.commit_own_files", interrupt)
        assert akm("route", "--as", "concept", "Herons wade.").status == 130
    call("route", "--as", "concept", "Later one.")
    assert git(vault, "status", "--porcelain") == ""


@pytest.mark.parametrize("name", ["LOG.md", "INDEX.md"])
def test_a_dry_run_shows_nothing_from_outside_the_vault(home, vault, name):
    (vault / "99-system" / name).unlink()
    os.symlink(write(home / "outside.md", "OUTSIDE\n"), vault / "99-system" / name)
    error = error_of("agent", "route", "--as", "concept", "Hello.", "--dry-run")
    assert error["code"] == "outside-vault"
    assert "OUTSIDE" not in error["message"]


@pytest.mark.parametrize("code", ["\x1b]0;TITLE\a", "\x1b[2J", "\x9b2J", "\u202e"])
def test_control_codes_are_shown_as_text(vault, code):
    call("route", "--as", "concept", "--title", "okapi", f"okapi {code} text")
    write(vault / f"20-knowledge/name{code}.md", "okapi")
    for command in (["show", "okapi"], ["search", "okapi"], ["validate"]):
        screen = at_terminal(*command, keys=[]).out
        assert code not in screen
        assert ascii(code)[1:-1] in screen
    reply = akm("show", "okapi", "--json").out
    assert code not in reply
    assert code in json.loads(reply)["text"]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("The wifi password is bluewalrus", "bluewalrus"),
        ("와이파이 비밀번호는 민들레입니다", "민들레"),
        ("*Password:* Hq4n8Tz2Wc", "Hq4n8Tz2Wc"),
        ("Kennwort: Hq4n8Tz2Wc", "Hq4n8Tz2Wc"),
        ("My card is 4111 1111 1111 1111", "4111 1111"),
    ],
)
def test_a_labelled_password_or_a_card_is_neither_filed_nor_shown(vault, text, value):
    before = tree(vault)
    reply = call("route", "--as", "concept", text, status=1)
    assert reply["outcome"] == "refused"
    assert tree(vault) == before
    assert value not in str(reply)
    assert value.encode() not in stored(vault)
