"""A stand-in for the model that judges notes and instructions. A test names each text by its words."""

from tests.support.judge import answer, items_in, known_in, task_on
from tests.support.terminal import call

NOTES = "notes that AI agents keep"
INSTRUCTIONS = "instructions and memories that one AI agent"


def _number_of(prompt, words):
    [number] = [number for number, text in enumerate(items_in(prompt)) if words in text]
    return number


def _name_of(prompt, words):
    texts = known_in(prompt) | {text.split()[0]: text for text in items_in(prompt)}
    [name] = [name for name, text in texts.items() if words in text]
    return name


def judge_notes(found=None, *door):
    """Answers the first task on notes. `found` has the fields of a row by the words of its note."""
    task = task_on(NOTES, *door)
    rows = []
    for words, fields in (found or {}).items():
        row = {"id": _number_of(task["prompt"], words), **fields}
        for relation in fields.keys() & {"replaces", "replaced_by", "disagrees", "same"}:
            row[relation] = _name_of(task["prompt"], fields[relation])
        rows.append(row)
    return answer(task, rows, *door)


def judge_instructions(*rows, having=INSTRUCTIONS, status=0):
    """Answers the task whose prompt has these words. A row's `a` and `b` are words of statements."""
    tasks = call("reflect", "--tasks")["tasks"]
    task = next(
        each for each in tasks if INSTRUCTIONS in each["prompt"] and having in each["prompt"]
    )
    numbered = [
        row | {side: _number_of(task["prompt"], row[side]) for side in row.keys() & {"a", "b"}}
        for row in rows
    ]
    return answer(task, numbered, status=status)
