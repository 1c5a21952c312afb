"""What the releases put off, dismissed or accepted still counts. The lines are as they wrote them."""

import pytest

from tests.support.files import tree, write
from tests.support.sessions import hook
from tests.support.terminal import call, codes

PUT_OFF = """\
# Put off

What you have put off in `akm review`, and until when. Delete a line to have its item come up again.

- for good | correction | c142b358
- for good | inbox | 00-inbox/heron.md
- 2999-01-13 | correction | 5846fc07
Ask Kim about the heron.
"""
ACCEPTED = """\
# Accepted findings

Delete a line to have its finding reported again.

- `c54f82e05cbc` | link-broken | 20-knowledge/concepts/egrets.md | still to write
"""
DISMISSED = "Remember that my pet is a quokka."
LATER = "From now on use pnpm instead of npm."


@pytest.fixture
def released(vault):
    hook("start", "claude-code")
    for prompt in (DISMISSED, LATER):
        hook("prompt", "claude-code", prompt=prompt)
    write(vault / "00-inbox/heron.md", "A heron wades.")
    call("route", "--as", "concept", "--title", "egrets", "See [[nowhere]].")
    kinds = [item["kind"] for item in call("review")["items"]]
    assert (kinds, codes("validate")) == (["correction", "correction", "inbox"], ["link-broken"])

    write(vault / "99-system/PUT-OFF.md", PUT_OFF)
    write(vault / "99-system/ACCEPTED.md", ACCEPTED)
    settings = vault / "99-system/akm.toml"
    write(settings, settings.read_text().replace("format = 2", "format = 1"))
    return vault


def test_the_upgrade_joins_both_lists_and_all_in_them_still_counts(released):
    assert (call("review")["items"], codes("validate")) == ([], [])

    record = (released / "99-system/SET-ASIDE.md").read_text()
    assert "still to write" in record
    assert "Ask Kim about the heron." in record
    assert not (released / "99-system/PUT-OFF.md").exists()
    assert not (released / "99-system/ACCEPTED.md").exists()

    write(released / "99-system/SET-ASIDE.md", record.replace("2999", "2020"))
    assert [item["text"] for item in call("review")["items"]] == [LATER]


def test_the_upgrade_deletes_a_dismissed_corrections_words_and_the_digests(home, released):
    call("list")
    hook("prompt", "claude-code", prompt=DISMISSED)

    assert [name for name, data in tree(home, skip=()).items() if b"quokka" in (data or b"")] == []
    record = (released / "99-system/SET-ASIDE.md").read_text()
    assert "c142b358" not in record
    assert "5846fc07" not in record


def test_the_lists_count_also_where_the_upgrade_was_taken_back(released):
    call("undo", call("undo", "--list")["changes"][0]["change"])

    assert (released / "99-system/ACCEPTED.md").read_text() == ACCEPTED
    assert (call("inbox")["items"], codes("validate")) == ([], [])
