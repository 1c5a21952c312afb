"""The secret gate, on made-up secrets and look-alikes that were written without sight of it."""

import random
import re
import string
from pathlib import Path

from akm.secrets import find_secrets
from akm.text.decoding import decode
from benchmarks.scratch import rows, scratch_home

_ALNUM = string.ascii_letters + string.digits
_ALPHABETS = {
    "a": _ALNUM,
    "h": "0123456789abcdef",
    "u": string.ascii_uppercase + string.digits,
    "d": string.digits,
    "b": f"{_ALNUM}+/",
    "w": f"{_ALNUM}-_",
}


def filled(text: str) -> str:
    """The data holds slots such as `«a32»`, so that no scanner takes it for a leak."""
    chance = random.Random(text)
    return re.sub(
        r"«([ahudbw])(\d+)»", lambda m: "".join(chance.choices(_ALPHABETS[m[1]], k=int(m[2]))), text
    )


def report(markdown: Path | None) -> None:
    with scratch_home():
        for name in ("secrets-tuning", "secrets"):
            for is_secret, label in ((True, "secrets"), (False, "look-alikes")):
                cases = [case for case in rows(name) if case["secret"] == is_secret]
                refused = [case["lang"] for case in cases if find_secrets(filled(case["text"]))]
                korean = sum(case["lang"] == "ko" for case in cases)
                print(
                    f"{name}: {len(refused)} of {len(cases)} {label} refused "
                    f"({len(refused) / len(cases):.1%}; Korean {refused.count('ko')} of {korean})"
                )
        for folder in sorted(markdown.iterdir()) if markdown else []:
            texts = [decode(path.read_bytes()).text for path in folder.rglob("*.md")]
            print(
                f"{folder.name}: {sum(bool(find_secrets(t)) for t in texts)} of {len(texts)} held back"
            )
