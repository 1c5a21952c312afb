"""`akm check`: a file against its schema, and then against the rules across its fields. It only reads."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator, ValidationError

from akm import resources
from akm.errors import AkmError
from akm.findings import Finding, report
from akm.public_format.assets import check_precedence, check_prompt_assets
from akm.public_format.bundle import check_bundle
from akm.public_format.contracts import check_contract
from akm.public_format.documents import Breach, place_of, read_document
from akm.public_format.evidence import check_evidence
from akm.public_format.ledgers import check_ledger

# Each gets a document that fits its schema, and the folder that it is in.
_RULES: dict[str, Callable[[Any, Path], Iterator[Breach]]] = {
    "task-contract": check_contract,
    "routing-ledger": check_ledger,
    "instructions": check_precedence,
    "prompt-assets": check_prompt_assets,
    "evidence": check_evidence,
}
# What a value must be, by the keyword of JSON Schema that it fails.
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
    """Checks a file or a bundle of one kind. Its rules are checked only once it fits its schema."""
    if kind == "okf":
        return list(check_bundle(_root_of_bundle(path)))
    try:
        document = read_document(path, kind)
    except AkmError as error:
        return [report("format-invalid", error.message, path)]
    faults = _faults_against_schema(document, kind)
    if faults:
        return [report("format-invalid", fault, path) for fault in faults]
    breaches = _RULES[kind](document, path.parent)
    return [report("rule-broken", f"{each.place}: {each.problem}", path) for each in breaches]


def _root_of_bundle(path: Path) -> Path:
    """Returns the folder of a bundle that is named by that folder, or by its index."""
    if path.is_dir():
        return path
    if path.name == "index.md":
        return path.parent
    raise AkmError("usage", "A bundle is a folder. Name that, or its index.md.")


def _faults_against_schema(document: Any, kind: str) -> list[str]:
    """Describes, once each, the ways in which a document breaks the JSON Schema of its kind."""
    schema = json.loads(resources.read(f"schema/{kind}.schema.json"))
    errors = Draft202012Validator(schema).iter_errors(document)
    return list(dict.fromkeys(map(_described, errors)))


def _described(error: ValidationError) -> str:
    """Words a fault against the schema. The value is never quoted, as it may be a prompt's text."""
    place = place_of(error.absolute_path)
    keyword = str(error.validator)
    if keyword in ("required", "dependentRequired", "additionalProperties"):
        return f"{place}: {error.message}"
    if isinstance(error.schema, dict) and error.schema.get("title"):
        return f"{place}: it must be {error.schema['title']}"
    return f"{place}: it must be {_EXPECTED[keyword].format(json.dumps(error.validator_value))}"
