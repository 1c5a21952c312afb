"""Every JSON reply in the tests is held to `schema/output.schema.json`."""

import json
from functools import cache

from jsonschema import Draft202012Validator

from akm import resources

SCHEMA = json.loads(resources.read("schema/output.schema.json"))


def check_reply(arguments, reply):
    words = [word for word in arguments if word != "agent"]
    pairs = [f"{a}-{b.lstrip('-')}" for a in words[:3] for b in words]
    name = (
        "error" if "error" in reply else next(w for w in (*pairs, *words) if w in SCHEMA["$defs"])
    )
    _validator(name).validate(reply)


@cache
def _validator(name):
    return Draft202012Validator({"$defs": SCHEMA["$defs"], "$ref": f"#/$defs/{name}"})
