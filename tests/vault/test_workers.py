"""Workers that read notes give the answers of a single process, whatever happens to them."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from akm.secrets import find_secrets
from akm.vault.cache import database, workers
from tests.support.files import TOKEN, add_note, note_text, write
from tests.support.terminal import call, findings

ALLOWED = TOKEN[:-4] + "Qq7w"


@pytest.fixture
def notes(home, vault):
    """Some faulty notes among sound ones, and a config that allows one of two secrets."""
    for number in range(12):
        add_note(vault, f"20-knowledge/heron-{number}.md", f"Herons wade. [[heron-{number + 1}]]\n")
    add_note(vault, "20-knowledge/leak.md", f"Herons use {TOKEN} and\n{ALLOWED}.\n")
    write(vault / f"20-knowledge/{TOKEN}.md", "Herons.\n")
    write(vault / "20-knowledge/binary.md", bytes(range(256)) + bytes(99))
    korean = note_text("20-knowledge/새.md", "왜가리는 물가에 살고, 물고기를 잡아먹는다.\n")
    write(vault / "20-knowledge/새.md", korean.encode("cp949"))
    with (home / ".config/akm/config.toml").open("a") as config:
        config.write(f'allow_secrets = ["{find_secrets(ALLOWED)[0].fingerprint}"]\n')
    return vault


@pytest.fixture
def alone(notes, monkeypatch):
    """The answers of a single process. From then on, even a few notes get two workers."""
    answers = first_answers(notes)
    assert {"secret", "link-broken", "not_checked"} <= {each["code"] for each in answers[0]}
    monkeypatch.setattr(database, "_NOTES_WORTH_WORKERS", 10)
    monkeypatch.setattr(workers, "_usable_cores", lambda: 2)
    return answers


def first_answers(vault):
    shutil.rmtree(vault / ".akm")
    return findings("validate"), call("search", "herons 왜가리", "--limit", "20")["results"]


def use_as_python(home, monkeypatch, script):
    program = write(home / "python", f"#!/bin/sh\n{script}\n")
    program.chmod(0o700)
    monkeypatch.setattr(sys, "executable", str(program))


def test_workers_read_every_note_and_run_no_file_of_the_current_folder(
    alone, notes, home, monkeypatch
):
    write(home / "pickle.py", "raise SystemExit\n")
    monkeypatch.setattr(workers, "read_rows", lambda *_: pytest.fail("the parent read a note"))

    assert first_answers(notes) == alone
    with closing(sqlite3.connect(notes / ".akm/encodings.sqlite")) as db:
        assert ("cp949",) in db.execute("SELECT encoding FROM encodings").fetchall()


@pytest.mark.parametrize("script", ["exit 1", "cat >/dev/null; echo Welcome"])
def test_the_notes_of_a_worker_that_fails_are_still_read(alone, notes, home, monkeypatch, script):
    use_as_python(home, monkeypatch, script)

    assert first_answers(notes) == alone


def test_a_worker_that_stops_halfway_loses_no_note(alone, notes, home, monkeypatch):
    head = shutil.which("head", path=os.defpath)
    use_as_python(home, monkeypatch, f'"{sys.executable}" "$@" | {head} -c 2500')

    assert first_answers(notes) == alone


def test_where_no_process_may_start_the_notes_are_still_read(alone, notes, monkeypatch):
    def forbid(*_, **__):
        raise PermissionError

    monkeypatch.setattr(subprocess, "Popen", forbid)

    assert first_answers(notes) == alone


def test_a_program_that_has_python_built_in_is_not_started_again(alone, notes, home, monkeypatch):
    use_as_python(home, monkeypatch, "echo > started")
    monkeypatch.setattr(sys, "frozen", True, raising=False)

    assert first_answers(notes) == alone
    assert not (home / "started").exists()
