"""Finding the user's files in a prompt that was really sent. What is left over is the runtime's."""

import re
from dataclasses import replace

from akm.runtimes.parts import CUT, Part

_PROBE = 60

Span = tuple[int, int]


def overlay(prompt: str, predicted: list[Part]) -> list[Part]:
    """The parts as the prompt shows them, in its order, and then those that it lacks."""
    prompt = prompt.replace("\r\n", "\n")
    free, found, absent = prompt, [], []
    for part in sorted(predicted, key=lambda part: (not part.arrives, -len(part.text))):
        if located := _locate(free, part):
            seen, (start, end) = located
            found.append((start, end, seen))
            free = free[:start] + "\0" * (end - start) + free[end:]
        else:
            absent.append(
                part.withheld("blocked", "it is not in the prompt") if part.arrives else part
            )
    parts, done = [], 0
    for start, end, part in sorted(found, key=lambda each: each[0]):
        parts += [*_runtimes_own(prompt[done:start]), part]
        done = max(done, end)
    return parts + _runtimes_own(prompt[done:]) + absent


def _runtimes_own(gap: str) -> list[Part]:
    text = gap.strip()
    return (
        [Part(None, "runtime", "global", "loaded", text, text, label="added by the runtime")]
        if text
        else []
    )


def _locate(prompt: str, part: Part) -> tuple[Part, Span] | None:
    if part.label == "skill":
        name = re.escape(part.written.partition(":")[0])
        line = re.search(rf"(?m)^\s*- {name}\b.*|<name>{name}</name>\s*<description>[^<]*", prompt)
        return (part, line.span()) if line else None
    whole = (part.text if part.status == "loaded" else part.written).strip()
    for text in (whole, "> " + whole.replace("\n", "\n> ")):  # memory may be quoted line by line
        if whole and (start := prompt.find(text)) >= 0:
            return replace(part, status="loaded", text=whole, reason=None), (
                start,
                start + len(text),
            )
    return _locate_ends(prompt, part, whole) if part.arrives else None


def _locate_ends(prompt: str, part: Part, whole: str) -> tuple[Part, Span] | None:
    """How much of its beginning and of its end arrived."""
    for quote in ("", "> "):
        text = quote + whole.replace("\n", f"\n{quote}")
        if (start := prompt.find(text[:_PROBE])) < 0:
            continue
        head = _common(prompt, start, text, 0, 1)
        last = prompt.find(text[-_PROBE:], start + head)
        end = last + _PROBE if last >= 0 else start + head
        tail = _common(prompt, end - 1, text, len(text) - 1, -1) if last >= 0 else 0
        kept = text[:head] + (CUT + text[len(text) - tail :] if tail else "")
        kept = kept.removeprefix(quote).replace(f"\n{quote}", "\n")
        return part.cut(kept, part.reason or "only this much of it is in the prompt"), (start, end)
    return None


def _common(a: str, i: int, b: str, j: int, step: int) -> int:
    count = 0
    while 0 <= i < len(a) and 0 <= j < len(b) and a[i] == b[j]:
        i, j, count = i + step, j + step, count + 1
    return count
