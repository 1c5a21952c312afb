"""The rules of evidence: a hit backs a claim only once it has been read, and conflicts stay on record."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from akm.public_format.documents import Breach, repeated_ids

_OUT_OF_SCOPE = ("out-of-scope", "denied")


def evidence_rules(document: Any, _: Path) -> Iterator[Breach]:
    for row in document.get("evidenceRows", [document]):
        if row["verification"]["state"] == "stale" and row["freshness"]["state"] not in (
            "stale",
            "superseded",
        ):
            yield row["evidenceId"], "it is stale, so its freshness is `stale` or `superseded`"
    if "evidenceRows" in document:
        for rows, key in (
            ("evidenceRows", "evidenceId"),
            ("claims", "claimId"),
            ("conflicts", "conflictId"),
        ):
            yield from repeated_ids(document, rows, key)
        yield from _support(document)
        yield from _references(document)
        if document["verification"]["verdict"].startswith("PASS"):
            yield from _left_open(document)


def _support(packet: Any) -> Iterator[Breach]:
    rows = {row["evidenceId"]: row for row in packet["evidenceRows"]}
    for claim in (claim for claim in packet["claims"] if claim["status"] == "supported"):
        name = claim["claimId"]
        if not claim["supportRowIds"]:
            yield name, "it is supported, and names no row"
        for row in filter(None, map(rows.get, claim["supportRowIds"])):
            if (
                row["verification"]["state"] != "claim-supported"
                or name not in row["verification"]["claimIds"]
            ):
                yield name, f"`{row['evidenceId']}` was not read and tied to this claim"
    winners = {each["evidenceId"] for each in packet["fusion"]["contributions"]}
    for name, row in rows.items():
        is_used = name in winners or row["verification"]["state"] == "claim-supported"
        if is_used and row["scope"]["scopeDecision"] in _OUT_OF_SCOPE:
            yield name, "it is out of scope, so it can neither rank nor support a claim"
    if packet["fusion"]["priorityOrder"][:2] != ["scope", "authority"]:
        yield "fusion.priorityOrder", "it starts with scope and authority, which outrank recency"


def _references(packet: Any) -> Iterator[Breach]:
    rows, claims, conflicts = packet["evidenceRows"], packet["claims"], packet["conflicts"]
    known = {
        "row": {row["evidenceId"] for row in rows},
        "claim": {claim["claimId"] for claim in claims},
        "conflict": {conflict["conflictId"] for conflict in conflicts},
    }
    named = [
        *((each["claimId"], "row", each["supportRowIds"]) for each in claims),
        *((each["conflictId"], "row", each["rowIds"]) for each in conflicts),
        *((each["conflictId"], "claim", each["claimIds"]) for each in conflicts),
        *((each["evidenceId"], "claim", each["verification"].get("claimIds", [])) for each in rows),
        *(
            (each["evidenceId"], "conflict", each["verification"].get("conflictIds", []))
            for each in rows
        ),
    ]
    for place, what, names in named:
        yield from (
            (place, f"the packet has no {what} `{name}`")
            for name in names
            if name not in known[what]
        )


def _left_open(packet: Any) -> Iterator[Breach]:
    for claim in packet["claims"]:
        if claim["importance"] == "important" and claim["status"] not in ("supported", "rejected"):
            yield (
                claim["claimId"],
                f"a packet cannot pass while an important claim is {claim['status']}",
            )
    for reading in packet["directReadQueue"]:
        if reading["required"] and reading["status"] != "completed":
            yield reading["queueId"], "a packet cannot pass before each required read is done"
    for gap in packet["missingEvidence"]:
        if gap["required"] and gap["status"] == "open":
            yield gap["missingId"], "a packet cannot pass while required evidence is missing"
