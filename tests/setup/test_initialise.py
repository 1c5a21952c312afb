import shutil
import tomllib

import pytest

from tests.support.files import add_note, note_text, tree, write
from tests.support.terminal import akm, call, codes, error_of, git


def existing_vault(root):
    write(root / "99-system/INDEX.md", "# AKM-INDEX\n")
    write(root / "99-system/LOG.md", "# AKM-LOG\n")
    write(root / "99-system/ROUTER.md", "# Router\n\n- File names are in English, kebab-case.\n")
    for path in (
        "40-memory/lessons.md",
        "40-memory/about-the-user.md",
        "40-memory/core.md",
        "30-context/users/owl.md",
    ):
        add_note(root, path, "# Title\n")
    return root


@pytest.mark.parametrize("language", ["en", "ko"])
def test_a_fresh_vault_is_committed_and_has_no_finding(home, language):
    reply = call("init", "--lang", language)
    vault = home / "akm"

    assert reply["vault"] == str(vault)
    assert reply["commit"] == git(vault, "rev-parse", "HEAD").strip()
    assert len(list((vault / "40-memory").glob("*.md"))) == 4
    assert codes("validate") == []
    assert git(vault, "status", "--porcelain") == ""
    assert call("init")["change"] is None


def test_with_no_vault_the_error_says_to_run_setup():
    assert "akm setup" in error_of("validate")["message"]


def test_a_dry_run_leaves_nothing(home):
    assert "99-system/ROUTER.md" in call("init", "--dry-run")["changed"]
    assert list(home.iterdir()) == []


def test_the_first_vault_is_the_default_until_told_otherwise(home, vault, monkeypatch):
    second = home / "second"
    assert call("init", second)["default"] is False
    assert call("brief")["vault"] == str(vault)
    call("init", second, "--default")
    assert call("brief")["vault"] == str(second)
    monkeypatch.setenv("AKM_VAULT", str(vault))
    assert call("brief")["vault"] == str(vault)
    assert (
        call("--vault", second, "brief")["vault"]
        == call("brief", "--vault", second)["vault"]
        == str(second)
    )


def test_no_repository_is_started_inside_another(home):
    git(home, "init")
    reply = call("init")
    assert not (home / "akm/.git").exists()
    assert (reply["history"], git(home, "ls-files")) == (False, "")


def test_an_existing_vault_keeps_its_own_names(home):
    root = existing_vault(home / "notes")
    before = tree(root)

    call("init", root)

    assert set(tree(root)) - set(before) == {"99-system/akm.toml"}
    settings = tomllib.loads((root / "99-system/akm.toml").read_text())
    assert (settings["user"], settings["ascii_names"]) == ("owl", True)
    routed = call("route", "--as", "preference", "짧게 답한다.")
    assert routed["path"] == "30-context/users/owl.md"
    assert routed["pointer"].startswith("40-memory/about-the-user.md")
    failure = call("route", "--as", "failure-pattern", "배포 실패")
    assert failure["path"].endswith("/baepo-silpae.md")
    assert failure["pointer"].startswith("40-memory/lessons.md")
    assert codes("validate") == []


def test_bare_init_offers_the_vault_that_an_entry_file_names(home):
    root = existing_vault(home / "notes")
    snippet = f"## AKM Knowledge System\n\nKnowledge system root: `{root}` (AKM)\n\n- Read `99-system/INDEX.md`.\n"
    write(home / ".codex/AGENTS.md", snippet)

    assert error_of("init")["code"] == "approval-required"
    assert call("init", "--yes")["vault"] == str(root)
    assert not (home / "akm").exists()


def test_bare_init_offers_the_vault_in_the_current_folder(home, monkeypatch):
    monkeypatch.chdir(existing_vault(home / "notes") / "40-memory")
    assert call("init", "--yes")["vault"] == str(home / "notes")


def test_a_clone_of_the_public_repository_gets_no_commit(home):
    root = home / "clone"
    write(
        root / ".gitignore",
        "".join(f"/{n}*/**\n" for n in range(9)) + "/99-system/INDEX.local.md\n",
    )
    write(root / "99-system/INDEX.md", "# AKM-INDEX\n")
    write(root / "99-system/ROUTER.md", "# Router\n")
    git(root, "init")
    git(root, "add", ".")
    git(root, "commit", "-m", "public")

    assert "no git history" in akm("init", root).out
    reply = call("route", "--as", "preference", "A private taste.")

    assert (reply["commit"], git(root, "rev-list", "--count", "HEAD")) == (None, "1\n")
    assert "no git history" in reply["uncommitted"]
    assert "user-preferences" in (root / "99-system/INDEX.local.md").read_text()
    assert git(root, "diff", "--name-only", "HEAD") == ""
    assert codes("validate") == []


def test_no_new_vault_appears_where_one_is_unmounted(home, vault):
    shutil.rmtree(vault)
    assert error_of("route", "--as", "knowledge", "text")["code"] == "vault-missing"
    assert error_of("init")["code"] == "vault-missing"
    assert error_of("init", vault)["code"] == "approval-required"
    assert not vault.exists()


def test_a_folder_with_other_files_needs_approval_and_loses_none(home):
    ignore = write(home / "work/.gitignore", "mine\n")
    write(home / "work/todo.md", note_text("x"))
    assert error_of("init", ignore.parent)["code"] == "approval-required"
    call("init", ignore.parent, "--yes")
    assert ignore.read_text() == "mine\n"
    assert ".akm" not in git(ignore.parent, "status", "--porcelain")
