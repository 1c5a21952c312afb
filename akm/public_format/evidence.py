"""The rules of evidence: a hit backs a claim only once it has been read, and conflicts stay on record."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from akm.public_format.documents import Breach, repeated_ids

_OUT_OF_SCOPE = ("out-of-scope", "denied")
_OUT_OF_DATE = ("stale", "superseded")
_SETTLED = ("supported", "rejected")


def check_evidence(document: Any, _folder: Path) -> Iterator[Breach]:
    """Checks one row of evidence, or a whole packet of rows, claims and conflicts."""
    if "evidenceRows" not in document:
        yield from _check_freshness(document)
        return
    for row in document["evidenceRows"]:
        yield from _check_freshness(row)
    yield from repeated_ids(document, "evidenceRows", "evidenceId")
    yield from repeated_ids(document, "claims", "claimId")
    yield from repeated_ids(document, "conflicts", "conflictId")
    yield from _check_support(document)
    yield from _check_ranking(document)
    yield from _check_references(document)
    if document["verification"]["verdict"].startswith("PASS"):
        yield from _check_nothing_is_open(document)


def _check_freshness(row: Any) -> Iterator[Breach]:
    """Reports a row that was found stale, and still says that it is fresh."""
    if row["verification"]["state"] == "stale" and row["freshness"]["state"] not in _OUT_OF_DATE:
        yield Breach(row["evidenceId"], "it is stale, so its freshness is `stale` or `superseded`")


def _check_support(packet: Any) -> Iterator[Breach]:
    """Reports a supported claim that names no row, or a row that was not read for it."""
    rows = _rows_by_id(packet)
    for claim in packet["claims"]:
        if claim["status"] != "supported":
            continue
        name = claim["claimId"]
        if not claim["supportRowIds"]:
            yield Breach(name, "it is supported, and names no row")
        for row_id in claim["supportRowIds"]:
            if row_id in rows and not _supports(rows[row_id], name):
                yield Breach(name, f"`{row_id}` was not read and tied to this claim")


def _supports(row: Any, claim_id: str) -> bool:
    """Says whether a row was read, and found to support this claim."""
    verification = row["verification"]
    return verification["state"] == "claim-supported" and claim_id in verification["claimIds"]


def _check_ranking(packet: Any) -> Iterator[Breach]:
    """Reports a row that is used though it is out of scope, and a ranking that puts scope second."""
    ranked = {each["evidenceId"] for each in packet["fusion"]["contributions"]}
    for name, row in _rows_by_id(packet).items():
        is_used = name in ranked or row["verification"]["state"] == "claim-supported"
        if is_used and row["scope"]["scopeDecision"] in _OUT_OF_SCOPE:
            yield Breach(name, "it is out of scope, so it can neither rank nor support a claim")
    if packet["fusion"]["priorityOrder"][:2] != ["scope", "authority"]:
        problem = "it starts with scope and authority, which outrank recency"
        yield Breach("fusion.priorityOrder", problem)


def _check_references(packet: Any) -> Iterator[Breach]:
    """Reports each id of a row, a claim or a conflict that is named, and is not in the packet."""
    known = {
        "row": set(_rows_by_id(packet)),
        "claim": {claim["claimId"] for claim in packet["claims"]},
        "conflict": {conflict["conflictId"] for conflict in packet["conflicts"]},
    }

    def missing(place: str, what: str, names: list[str]) -> Iterator[Breach]:
        for name in names:
            if name not in known[what]:
                yield Breach(place, f"the packet has no {what} `{name}`")

    for claim in packet["claims"]:
        yield from missing(claim["claimId"], "row", claim["supportRowIds"])
    for conflict in packet["conflicts"]:
        yield from missing(conflict["conflictId"], "row", conflict["rowIds"])
        yield from missing(conflict["conflictId"], "claim", conflict["claimIds"])
    for row in packet["evidenceRows"]:
        verification = row["verification"]
        yield from missing(row["evidenceId"], "claim", verification.get("claimIds", []))
        yield from missing(row["evidenceId"], "conflict", verification.get("conflictIds", []))


def _check_nothing_is_open(packet: Any) -> Iterator[Breach]:
    """Reports the claims, reads and missing evidence that keep a packet from passing."""
    for claim in packet["claims"]:
        if claim["importance"] == "important" and claim["status"] not in _SETTLED:
            problem = f"a packet cannot pass while an important claim is {claim['status']}"
            yield Breach(claim["claimId"], problem)
    for reading in packet["directReadQueue"]:
        if reading["required"] and reading["status"] != "completed":
            problem = "a packet cannot pass before each required read is done"
            yield Breach(reading["queueId"], problem)
    for gap in packet["missingEvidence"]:
        if gap["required"] and gap["status"] == "open":
            problem = "a packet cannot pass while required evidence is missing"
            yield Breach(gap["missingId"], problem)


def _rows_by_id(packet: Any) -> dict[str, Any]:
    """Maps each `evidenceId` in a packet to its row of evidence."""
    return {row["evidenceId"]: row for row in packet["evidenceRows"]}
