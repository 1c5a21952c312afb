"""A recorded audit and its failures reach every session, so they tell nothing that is kept."""

import pytest

from tests.support.files import write
from tests.support.terminal import akm, call, codes

pytestmark = pytest.mark.usefixtures("instances")


def recorded(vault):
    """All that recording an audit wrote."""
    result = akm("audit", "--record")
    assert result.status in (0, 1), result.err
    records = sorted((vault / "70-evaluation").rglob("*.md"))
    return "\n".join(f"{note.name}\n{note.read_text()}" for note in records)


def kept_note(vault, title):
    arguments = ("--as", "concept", "--audience", "hermes", "--title", title)
    return vault / call("route", *arguments, "The appointment is on Thursdays.")["path"]


def break_header(note):
    sound = note.read_text()
    note.write_text(sound.replace("akmLayer: knowledge", "akmLayer: nonsense"))
    return sound


@pytest.mark.slow
def test_a_kept_note_is_not_named_and_its_failure_still_closes(vault):
    note = kept_note(vault, "orthodontist")
    sound = break_header(note)
    note.write_text(f"{note.read_text()}\nAsk [[doctor-quince]].\n")

    text = recorded(vault)

    assert "- schema:" in text
    assert "- link-broken:" in text
    assert "orthodontist" not in text
    assert "quince" not in text
    assert "orthodontist" in akm("audit").out
    call("audit", "--fix", "--yes", status=1)
    assert len(call("learn", "list")["open"]) == 1

    note.write_text(sound)
    call("audit", "--fix", "--yes")
    assert call("learn", "list")["open"] == []


def test_a_finding_in_a_shared_note_does_not_name_a_kept_one(vault):
    note = kept_note(vault, "orthodontist")
    note.write_text(note.read_text().replace("---\n", "---\naliases: [errand]\n", 1))
    call("route", "--as", "concept", "--title", "week", "Plan the [[errand]] first.")
    assert "link-alias" in codes("audit")

    text = recorded(vault)

    assert "- link-alias:" in text
    assert "orthodontist" not in text


def test_an_assistants_memory_is_not_quoted_and_its_failure_still_closes(home, vault):
    memory = write(home / "claw-main/memory/custody.md", "See 60-actions/letter-to-quince.md.\n")

    text = recorded(vault)

    assert "- pointer-broken:" in text
    assert "custody" not in text
    assert "quince" not in text

    memory.write_text("The letter was sent.\n")
    call("audit", "--fix", "--yes")
    assert call("learn", "list")["open"] == []


def test_what_all_may_hear_is_named_in_full(vault):
    kept_note(vault, "orthodontist")
    shared = call("route", "--as", "concept", "--title", "herons", "Herons wade.")["path"]
    break_header(vault / shared)

    assert f"- schema: `{shared}: " in recorded(vault)
    assert shared in call("learn", "list")["open"][0]["targets"]
