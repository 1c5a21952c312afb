import json

import pytest

from tests.support.files import write
from tests.support.terminal import call, codes, git, spawn


def route(text="Herons wade."):
    return call("route", "--as", "concept", text)


def test_akm_commits_its_own_files_only(vault):
    write(vault / "staged.txt", "mine")
    write(vault / "loose.txt", "mine")
    git(vault, "add", "staged.txt")
    route()
    assert git(vault, "status", "--porcelain") == "A  staged.txt\n?? loose.txt\n"


def test_hooks_do_not_run(home, vault):
    for name in ("pre-commit", "post-commit", "post-index-change"):
        write(vault / ".git/hooks" / name, f"#!/bin/sh\n: > {home}/ran\n").chmod(0o755)
    assert route()["commit"]
    assert not (home / "ran").exists()


def test_the_users_identity_is_used_and_none_is_needed(vault):
    assert route("One.")["commit"]
    git(vault, "config", "user.name", "owl")
    route("Two.")
    assert git(vault, "log", "-2", "--format=%an").split() == ["owl", "akm"]


@pytest.mark.parametrize(
    "obstacle", ["lock file", pytest.param("hanging signer", marks=pytest.mark.slow), "no git"]
)
def test_the_note_is_saved_and_a_later_run_commits_it(home, vault, monkeypatch, obstacle):
    with monkeypatch.context() as patch:
        if obstacle == "lock file":
            write(vault / ".git/index.lock", "")
        elif obstacle == "hanging signer":
            write(home / "signer", "#!/bin/sh\nsleep 60\n").chmod(0o755)
            write(
                home / ".gitconfig", f"[commit]\ngpgsign = true\n[gpg]\nprogram = {home}/signer\n"
            )
        else:
            patch.setenv("PATH", "/nowhere")
        reply = route()

    assert (vault / reply["path"]).exists()
    assert reply["commit"] is None
    assert "later run" in reply["uncommitted"]
    (vault / ".git/index.lock" if obstacle == "lock file" else home / ".gitconfig").unlink(
        missing_ok=True
    )
    assert route("Egrets too.")["commit"]
    assert git(vault, "status", "--porcelain") == ""


def test_with_no_git_at_all_the_vault_works_and_init_adds_history_later(home, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "/nowhere")
        assert call("init")["history"] is False
        assert route()["outcome"] == "filed"
    assert call("init")["commit"]
    assert git(home / "akm", "status", "--porcelain") == ""


@pytest.mark.slow
def test_32_writers_lose_nothing_beside_readers(vault, entry_files):
    call("adapters", "install")
    texts = [f"Fact number {n} about herons." for n in range(32)]
    kinds = ["preference", "memory", "concept", "failure-pattern"]
    writers = [spawn("route", "--json", "--as", kinds[n % 4], text) for n, text in enumerate(texts)]
    readers = [spawn(*command) for command in (["search", "herons"], ["search", "fact"], ["audit"])]

    replies = [json.loads(writer.communicate()[0]) for writer in writers]

    assert [(reader.communicate()[1], reader.returncode) for reader in readers] == [("", 0)] * 3
    assert all(
        text in (vault / reply["path"]).read_text()
        for text, reply in zip(texts, replies, strict=True)
    )
    assert (vault / "99-system/LOG.md").read_text().count("\n- ") == 33
    assert (
        sum(path.read_text().count("Fact number") for path in (vault / "40-memory").glob("*.md"))
        == 24
    )
    assert codes("validate") == []
    assert git(vault, "status", "--porcelain") == ""
