import errno
import os
import resource
import shutil
import signal
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from akm.changes import apply, disk
from tests.support.files import PROCEDURE, add_note, tree, write
from tests.support.terminal import akm, call, codes, spawn

COMMANDS = {
    "route": ("route", "--as", "preference", "Metric units."),
    "mv": ("mv", "a", "renamed", "--as", "run"),
    "import": ("import", "hermes", "--leave-pointers", "--yes"),
    "install": ("adapters", "install", "claude-code", "codex", "--allow"),
}


@pytest.fixture
def scene(home, vault, entry_files):
    add_note(vault, "20-knowledge/a.md")
    add_note(vault, "20-knowledge/b.md", "[[a]]")
    write(home / ".hermes/memories/USER.md", "The user wants metric units in every report.")
    shutil.rmtree(vault / ".git")  # so that a scene is quick to copy
    return home


def files(home):
    return {name: text for name, text in tree(home).items() if not name.endswith(".lock")}


def fail_at(step, fault):
    """Have the step-th call that writes, renames or deletes meet `fault` instead."""
    calls = count()

    def guarded(real):
        return lambda *arguments, **options: (fault if next(calls) == step else real)(
            *arguments, **options
        )

    for name in ("replace", "fsync", "unlink", "mkdir"):
        setattr(os, name, guarded(getattr(os, name)))


def die(*_, **__):
    os.kill(os.getpid(), signal.SIGKILL)


def disk_full(*_, **__):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("fault", [die, disk_full])
@pytest.mark.parametrize("command", COMMANDS)
def test_a_change_is_whole_or_absent_wherever_it_stops(scene, command, fault):
    call("search", "anything")
    call("validate")
    before, saved = files(scene), shutil.copytree(scene, scene.parent / "saved")
    call(*COMMANDS[command])
    whole, outcomes = files(scene), []

    for step in count():
        os.chdir(scene.parent)
        shutil.rmtree(scene)
        os.chdir(shutil.copytree(saved, scene))
        if (child := os.fork()) == 0:
            met = []
            try:
                fail_at(step, lambda *a, met=met, **k: met.append(1) or fault())
                akm(*COMMANDS[command])
                os._exit(len(met))
            finally:
                os._exit(99)  # a traceback
        _, status = os.waitpid(child, 0)
        assert os.waitstatus_to_exitcode(status) in (0, 1, -signal.SIGKILL)

        assert codes("validate") == []  # the next command recovers, and no lock is in its way
        assert files(scene) in (before, whole)
        outcomes.append(files(scene) == whole)
        if status == 0:
            break

    assert not outcomes[0] or fault is disk_full
    assert outcomes.count(False) > 5
    assert outcomes[-1]


def test_an_editors_save_between_plan_and_write_is_kept(vault, monkeypatch):
    me = vault / call("route", "--as", "preference", "First.")["path"]

    def stage_after_a_save(*arguments, **options):
        monkeypatch.setattr(apply.disk, "stage", stage)
        me.write_text(me.read_text() + "- Typed just now.\n")
        stage(*arguments, **options)

    stage = disk.stage
    monkeypatch.setattr(apply.disk, "stage", stage_after_a_save)
    call("route", "--as", "preference", "Second.")
    assert "- Typed just now.\n- Second." in me.read_text()


TEXTS = [
    PROCEDURE,
    "Tabs.",
    "존댓말을 쓴다.",
    "See [[release-the-shop]].",
    "blue herons",
    "a\nb\nc\nd",
    "---\nx: 1\n---\nBody",
]
KINDS = ["preference", "memory", "failure-pattern", "workflow", "source", "concept", "project"]
STEPS = st.tuples(
    st.sampled_from(
        ["route", "guess", "supersede", "into", "mv", "refile", "pin", "archive", "learn", "triage"]
    ),
    st.sampled_from(TEXTS),
    st.sampled_from(KINDS),
    st.integers(0, 9),
)


@pytest.mark.slow
@settings(max_examples=30)
@given(st.lists(STEPS, min_size=3, max_size=9))
def test_any_run_of_commands_keeps_the_vault_valid_and_undoes_to_the_byte(vault, steps):
    import json

    shutil.rmtree(vault / ".git", ignore_errors=True)
    before, changes, places = tree(vault), [], ["none"]
    for action, text, kind, number in steps:
        note = places[number % len(places) - 1]
        arguments = {
            "route": ["route", "--as", kind, text],
            "guess": ["route", text],
            "supersede": ["route", "--supersedes", note, text],
            "into": ["route", "--into", note, text],
            "mv": ["mv", note, f"name {number}"],
            "refile": ["mv", note, "--as", kind],
            "pin": ["mv", note, "--pin"],
            "archive": ["archive", note],
            "learn": ["learn", "open", text, "--cause", "memory"],
            "triage": ["inbox", "triage"],
        }[action]
        reply = json.loads(akm("--json", *arguments).out)
        changes += [reply["change"]] if reply.get("change") else []
        places += (
            [reply["path"] + f"#^{reply.get('item')}" * bool(reply.get("item"))]
            if reply.get("path")
            else []
        )
        assert set(codes("validate")) <= {"link-broken"}

    for change in reversed(changes):
        call("undo", change)
    assert tree(vault) == before


def test_private_records_are_the_owners_alone_and_do_not_grow_for_ever(
    home, vault, entry_files, monkeypatch
):
    monkeypatch.setattr("akm.changes.journal._KEPT_CHANGES", 3)
    for number in range(5):
        call("route", "--as", "concept", f"Fact {number}.")
    for command in (["adapters", "install"], ["xray"], ["doctor"]):
        call(*command)
    assert len(list((vault / ".akm/journal").iterdir())) == 3
    records = [*(vault / ".akm").rglob("*"), *(home / ".local/state/akm").rglob("*")]
    assert [path for path in records if path.stat().st_mode & 0o077 and path.name != "lock"] == []


@pytest.mark.slow
@pytest.mark.parametrize(
    "unit", ["a", "[[", "`", "- ", "sk-", "x://a:", "token: ", "가", "<!--", "eyJ", "# ", "](", " "]
)
def test_a_very_long_line_is_filed_under_caps_on_cpu_and_memory(home, vault, unit):
    def cap():  # a quadratic pattern would need hours
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

    file = write(home / "long.md", f"text {unit * (300_000 // len(unit))} end")
    for command in (
        ["route", "--as", "workflow", "--file", file],
        ["validate"],
        ["search", "text"],
    ):
        child = spawn(*command, preexec_fn=cap)
        assert (child.communicate()[1], child.returncode) == ("", 0)
