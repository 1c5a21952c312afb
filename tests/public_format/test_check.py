import copy
import json
import re

import pytest

from tests.support.files import TOKEN, tree, write
from tests.support.terminal import call, findings

TIME = "2026-01-05T10:00:00Z"
CONTRACT = {
    "contractVersion": "1.0.0", "taskId": "count", "purpose": "Count the herons.",
    "inputs": [{"path": "birds.csv", "required": True, "verify": "exists"}],
    "outputs": [{"path": "count.md", "kind": "report", "required": True}],
    "canonicalPath": "count.md", "format": ["markdown"],
    "sources": [{"ref": "birds.csv", "role": "source-of-truth"}],
    "owner": {"primary": "codex", "handoff": "the user"},
    "failureHandling": {"blockedWhen": ["the survey is late"], "holdWhen": [], "preserve": ["birds.csv"]},
    "completion": {"required": ["a total"], "optional": []},
    "verification": [{"command": "touch ran", "expectedExit": 0, "readback": "count.md"}],
    "runtime": {"maxSeconds": 60, "goalMode": False}, "nonGoals": ["egrets"],
    "securityExclusions": ["auth", "token", "cookie", "session-db", "Secret"], "blockers": [],
}  # fmt: skip
EVENT = {
    "eventId": "e1", "observedAt": "2026-01-05", "taskId": "count", "expectedRoute": "birds", "actualRoute": "fish",
    "failureType": "misroute", "status": "closed", "privacy": "metadata-only", "evidence": ["run 7"],
    "correction": {
        "targetPath": "ROUTER.md", "changeSummary": "A rule.", "beforeHash": "a" * 64, "afterHash": "b" * 64,
        "verificationCommand": "touch ran", "appliedAt": TIME, "verificationResult": "PASS",
    },
}  # fmt: skip
RULE = {
    "id": "own", "type": "AGENTS", "path": "rules/A.md", "owner": "me", "scope": {"kind": "project", "target": "shop"},
    "appliesWhen": "always", "precedenceRank": 1, "overrides": ["all"], "mustNotOverride": [], "conflictKey": "tests",
    "directive": {"effect": "require", "value": "pytest"},
}  # fmt: skip
GENERAL = RULE | {
    "id": "all",
    "scope": {"kind": "global", "target": "*"},
    "precedenceRank": 2,
    "overrides": [],
    "directive": {"effect": "deny", "value": "pytest"},
}
ASSET = {
    "assetId": "a", "kind": "AGENTS", "root": "here", "path": "A.md", "owner": "me", "scope": "shop",
    "canonicalSource": "git", "version": "1", "state": "active", "lastReviewedAt": "2026-01-05",
    "lifecycle": dict.fromkeys(("vcs", "changelog", "restoreMethod", "restoreEvidence"), "git"),
}  # fmt: skip
READ = {
    "performed": True,
    "readAt": TIME,
    "readBy": "me",
    "readMethod": "other",
    "locatorRead": "1",
    "observedRevision": "1",
    "contextIncluded": True,
}
ROW = {
    "schemaVersion": "1.0.0", "rowType": "EvidenceRow", "evidenceId": "row-0001",
    "source": {
        "sourceId": "s", "canonicalUri": "file:birds.csv", "sourceType": "other", "classification": "public",
        "projectScopes": ["shop"], "derived": False, "version": {"revision": "1", "checksumAlgorithm": "none", "observedAt": TIME},
    },
    "scope": {
        "projectId": "shop", "manifestId": "m", "manifestVersion": "1", "scopeDecision": "in-scope", "collection": "c",
        "locator": {"type": "row", "value": "1"},
    },
    "authority": {"level": "primary", "rationale": "Counted.", "policyRef": "p"},
    "freshness": {"state": "current", "checkedAt": TIME, "policyRef": "p", "reason": "New."},
    "retrieval": {"lane": "exact", "query": "heron", "rank": 1, "resultSetId": "r", "parameters": {}},
    "content": {"excerpt": "heron,4", "excerptChecksum": "unavailable"},
    "verification": {"state": "claim-supported", "verifiedBy": "me", "verifiedAt": TIME, "notes": "", "claimIds": ["c1"], "directRead": READ},
}  # fmt: skip
COUNTS = "inputCandidate eligible deduplicatedSource capExcluded finalRow uniqueSource uniqueSourceType directReadRequired directReadCompleted importantClaim importantClaimSupported staleHit authorityScopeError"
PACKET = {
    "schemaVersion": "1.0.0", "packetType": "EvidencePacket", "packetId": "packet-1", "taskId": "count", "generatedAt": TIME,
    "query": {"original": "herons?", "normalizedIntent": "count", "class": "mixed", "importantClaimClasses": []},
    "project": {"projectId": "shop", "manifestId": "m", "manifestVersion": "1", "manifestChecksum": "unavailable"},
    "policies": {f"{name}PolicyRef": "p" for name in ("retrieval", "authority", "freshness", "verification", "security")} | {"retrievalPolicyVersion": "1"},
    "lanesRun": [{"lane": "exact", "status": "completed", "query": "heron", "parameters": {}, "resultCount": 1}],
    "fusion": {
        "method": "rrf", "parameters": {}, "priorityOrder": ["scope", "authority"], "dedupKeys": ["sourceId", "canonicalUri", "revision"],
        "perSourceCap": 1, "maxRows": 1, "diversityFields": [], "contributions": [], "excludedRows": [],
    },
    "evidenceRows": [ROW], "conflicts": [], "missingEvidence": [], "directReadQueue": [],
    "claims": [{"claimId": "c1", "claimText": "Four.", "importance": "important", "claimClass": "number", "supportRowIds": ["row-0001"], "status": "supported", "notes": ""}],
    "metrics": dict.fromkeys([*(f"{name}Count" for name in COUNTS.split()), "citationCoverage", "inputBytes", "estimatedContextTokens", "totalLatencyMs"]),
    "verification": {"verdict": "PASS", "verdictReasons": ["Read."], "verifiedBy": "me", "rollbackRequired": False, "rollbackReason": ""},
}  # fmt: skip
VALID = {
    "task-contract": CONTRACT,
    "routing-ledger": {"schemaVersion": "1.0.0", "entries": [EVENT]},
    "instructions": {"schemaVersion": "1.0.0", "assets": [RULE, GENERAL]},
    "prompt-assets": {"schemaVersion": "1.0.0", "roots": {"here": "rules"}, "assets": [ASSET]},
    "evidence": PACKET,
}
# A kind, the place that is changed, its new value, and what is then said.
BROKEN = [
    ("task-contract", "runtime.maxSeconds", 5401, "at most 5400"),
    ("task-contract", "owner.extra", 1, "'extra' was unexpected"),
    ("task-contract", "canonicalPath", "other.md", "exactly one output"),
    ("task-contract", "verification.0.readback", "other.md", "no verification"),
    ("task-contract", "securityExclusions", ["auth"], "add token"),
    ("task-contract", "blockers", ["the code review"], "no blocker"),
    ("task-contract", "purpose", "<why>", "placeholder"),
    ("routing-ledger", "entries", [EVENT, EVENT], "2 have the eventId"),
    ("routing-ledger", "entries.0.failureType", "miss", "went nowhere"),
    ("routing-ledger", "entries.0.actualRoute", "birds", "nothing failed"),
    ("routing-ledger", "entries.0.correction.afterHash", "A" * 64, "nothing has changed"),
    ("routing-ledger", "entries.0.status", "reopened", "reopenReason"),
    ("routing-ledger", "entries.0.correction.Prompt", "PRIVATE", "metadata only"),
    ("instructions", "assets.0.overrides", [], "disagrees with `all`"),
    ("instructions", "assets.0.overrides", ["all", "nobody"], "no asset has that id"),
    ("instructions", "assets.1.overrides", ["own"], "lower precedenceRank"),
    ("instructions", "assets.1.mustNotOverride", ["AGENTS"], "forbids"),
    ("instructions", "assets.0.path", "rules/.env.local", "excluded"),
    ("instructions", "assets.0.path", "rules/gone.md", "no file"),
    ("prompt-assets", "assets.0.path", "../rules/A.md", "escapes"),
    ("prompt-assets", "assets.0.path", "link.md", "escapes"),
    ("prompt-assets", "assets.0.path", "key.md", "rotate it"),
    ("prompt-assets", "assets.0.lifecycle.vcs", "None", "a real way"),
    (
        "evidence",
        "evidenceRows.0.verification.state",
        "candidate",
        "until the source has been read",
    ),
    ("evidence", "evidenceRows.0.verification.state", "direct-read", "not read and tied"),
    ("evidence", "evidenceRows.0.scope.scopeDecision", "denied", "out of scope"),
    ("evidence", "claims.0.supportRowIds", ["row-0002"], "has no row"),
    ("evidence", "claims.0.status", "candidate-only", "cannot pass"),
    ("evidence", "fusion.priorityOrder", ["freshness", "scope"], "outrank recency"),
]


@pytest.fixture(autouse=True)
def _files(home):
    write(home / "rules/A.md", "Be brief.")
    write(home / "rules/key.md", TOKEN)
    (home / "rules/link.md").symlink_to(write(home / "outside.md", "Elsewhere."))


@pytest.mark.parametrize(
    ("kind", "document"), [*VALID.items(), ("evidence", ROW)], ids=[*VALID, "row"]
)
def test_a_valid_file_passes_however_it_is_saved_and_nothing_is_run(home, kind, document):
    text = json.dumps(document, indent=1)
    files = [
        write(home / "a.json", text.encode("utf-16")),
        write(home / "a.md", f"# Notes\n\n```json\n{text}\n```\n".replace("\n", "\r\n")),
    ]
    before = tree(home)
    assert [call("check", kind, file)["findings"] for file in files] == [[], []]
    assert tree(home) == before


@pytest.mark.parametrize(("kind", "place", "value", "said"), BROKEN, ids=[row[3] for row in BROKEN])
def test_each_rule_fails_with_its_reason(home, kind, place, value, said):
    inner = document = copy.deepcopy(VALID[kind])
    *steps, last = (int(step) if step.isdigit() else step for step in place.split("."))
    for step in steps:
        inner = inner[step]
    inner[last] = value

    [finding] = call("check", kind, write(home / "a.json", json.dumps(document)), status=1)[
        "findings"
    ]

    assert said in finding["message"]
    assert "PRIVATE" not in finding["message"]


@pytest.mark.parametrize(
    "content",
    ["", "[]", "null", "{", "[" * 5000 + "]" * 5000, b"\0\1", '{"assets": [1], "entries": {}}'],
    ids=range(7),
)
def test_what_is_no_such_document_is_a_finding(home, content):
    for kind in VALID:
        assert (
            call("check", kind, write(home / "a.json", content), status=1)["findings"][0]["code"]
            == "format-invalid"
        )


def test_a_ledger_may_be_json_lines(home):
    call("check", "routing-ledger", write(home / "a.jsonl", f"{json.dumps(EVENT)}\n\n"))
    [finding] = findings("check", "routing-ledger", write(home / "a.jsonl", "{}\n{"))
    assert "line 2" in finding["message"]


def test_the_contracts_template_lacks_only_its_blanks(home, vault):
    text = (vault / "99-system/templates/task-contract.md").read_text()
    call("check", "task-contract", write(home / "a.md", text), status=1)
    call("check", "task-contract", write(home / "a.md", re.sub("TODO", "x", text)))


def test_a_bundle_needs_an_index_a_version_and_types(home):
    write(home / "b/birds/heron.md", "---\ntitle: Heron\ntags: bird\n---\n[egret](egret.md)")
    found = [(f["severity"], f["code"]) for f in findings("check", "okf", home / "b")]
    assert found == [
        *[("error", "format-invalid")] * 2,
        *[("warning", "format-invalid")] * 2,
        ("warning", "index-missing"),
        ("warning", "link-broken"),
    ]
    write(home / "b/index.md", "# Birds")
    assert any("okf_version" in f["message"] for f in findings("check", "okf", home / "b"))
