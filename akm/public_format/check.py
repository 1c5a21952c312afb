"""`akm check`: a file against its schema, and then against the rules across its fields. It only reads."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator, ValidationError

from akm import resources
from akm.errors import AkmError
from akm.findings import Finding, report
from akm.public_format import assets, evidence, work
from akm.public_format.bundle import check_bundle
from akm.public_format.documents import Breach, place_of, read_document

# Each gets a document that fits its schema, and the folder that it is in.
_RULES: dict[str, Callable[[Any, Path], Iterator[Breach]]] = {
    "task-contract": work.contract_rules,
    "routing-ledger": work.ledger_rules,
    "instructions": assets.precedence_rules,
    "prompt-assets": assets.manifest_rules,
    "evidence": evidence.evidence_rules,
}
_EXPECTED = {
    "const": "{}",
    "enum": "one of {}",
    "type": "of the type {}",
    "minimum": "at least {}",
    "maximum": "at most {}",
    "minItems": "a list of at least {}",
    "minLength": "at least {} characters long",
    "minProperties": "an object of at least {}",
    "uniqueItems": "a list with no repeats",
}


def check(kind: str, path: Path) -> list[Finding]:
    if kind == "okf":
        if not path.is_dir() and path.name != "index.md":
            raise AkmError("usage", "A bundle is a folder. Name that, or its index.md.")
        return list(check_bundle(path if path.is_dir() else path.parent))
    try:
        document = read_document(path, kind)
    except AkmError as error:
        return [report("format-invalid", error.message, path)]
    validator = Draft202012Validator(json.loads(resources.read(f"schema/{kind}.schema.json")))
    if faults := dict.fromkeys(map(_described, validator.iter_errors(document))):
        return [report("format-invalid", fault, path) for fault in faults]
    return [
        report("rule-broken", f"{place}: {what}", path)
        for place, what in _RULES[kind](document, path.parent)
    ]


def _described(error: ValidationError) -> str:
    """Never with the value, which may be a prompt's text."""
    place, keyword = place_of(error.absolute_path), str(error.validator)
    if keyword in ("required", "dependentRequired", "additionalProperties"):
        return f"{place}: {error.message}"
    title = error.schema.get("title") if isinstance(error.schema, dict) else None
    return f"{place}: it must be {title or _EXPECTED[keyword].format(json.dumps(error.validator_value))}"
