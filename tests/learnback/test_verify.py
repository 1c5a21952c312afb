import pytest

from tests.support.files import PROCEDURE, write
from tests.support.terminal import call, codes, error_of

PASS = ("--verdict", "PASS", "--evidence", "It ran.")


@pytest.fixture
def procedure(vault, entry_files):
    return call("route", "--as", "workflow", PROCEDURE)["path"]


def synced(*notes):
    return [
        each["action"]
        for each in call("skills", "sync", *notes, "--runtime", "hermes", "--yes")["skills"]
    ]


def test_an_agents_pass_is_marked_and_makes_no_skill_without_the_user(vault, procedure):
    reply = call("agent", "verify", procedure, *PASS)

    assert (reply["by"], reply["trust"], synced()) == ("agent", "reviewed", [])
    assert "akmBy: agent" in (vault / reply["path"]).read_text()
    assert "only agent has passed it" in call("review")["items"][0]["why"]
    call("verify", procedure, *PASS)
    assert (synced(), call("review")["items"]) == (["written"], [])


def test_an_addition_asks_for_a_new_verification_and_keeps_the_skill(procedure):
    call("verify", procedure, *PASS)
    synced()

    added = call("agent", "route", "--into", f"{procedure}#Failure points", "The disk may be full.")

    assert "akm verify" in added["advice"][0]
    assert "pointer-broken" not in codes("audit")
    assert (synced(), call("review")["items"][0]["kind"]) == (["unchanged"], "unverified")


def test_tier_3_keeps_a_ledger_and_passes_only_once_each_claim_is_supported(vault):
    note = call("route", "--as", "concept", "The rate is 10 | 12 percent.\n\nIt is due in May.")[
        "path"
    ]
    assert error_of("verify", note, "--tier", "3", *PASS, status=1)["code"] == "claims-open"

    ledger = (
        vault
        / call("verify", note, "--tier", "3", "--verdict", "hold", "--evidence", "Unchecked.")[
            "ledger"
        ]
    )
    empty, filled = "|  |  |  |  |  |", "| A | the statute | Supported | high | keep |"
    write(ledger, ledger.read_text().replace(empty, filled, 1))
    assert "due in May" in error_of("verify", note, "--tier", "3", *PASS, status=1)["message"]
    write(ledger, ledger.read_text().replace(empty, filled))

    assert ledger.name.endswith("-claim-ledger.md")
    assert call("verify", note, "--tier", "3", *PASS)["trust"] == "reviewed"
    assert codes("validate") == []
    unsourced = "line 1 | It is free. | F | | supported | low | keep"
    assert error_of("verify", note, "--claims", unsourced, *PASS, status=1)["code"] == "claims-open"
    assert error_of("verify", note, "--claims", "a | b", *PASS)["code"] == "usage"


def test_an_open_ledger_holds_back_every_pass(vault):
    note = call("route", "--as", "concept", "The fee is waived.")["path"]
    call("verify", note, "--tier", "3", "--verdict", "hold", "--evidence", "Unchecked.")
    other = "x | The sky is blue. | E | | supported | high | keep"
    for options in ((), ("--claims", other)):
        assert error_of("agent", "verify", note, *PASS, *options, status=1)["code"] == "claims-open"


def test_a_failed_procedure_says_so_wherever_it_is_given_until_it_passes(procedure):
    call("verify", procedure, *PASS)
    call("verify", procedure, "--verdict", "fail", "--evidence", "It wiped the database.")

    assert "failed its check" in call("recall", "release the shop: tag the commit and push")["text"]
    failure, unverified = call("review")["items"]
    assert (synced(), failure["kind"]) == ([], "failure")
    assert "akm learn list" in unverified["why"]
    call("verify", procedure, *PASS)
    assert synced() == ["written"]
