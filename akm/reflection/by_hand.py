"""`akm reflect --tasks` and `--answer`, for a model that akm does not start itself."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from akm.changes.transaction import Consent, Receipt
from akm.errors import AkmError
from akm.reflection.inquiry import Inquiry
from akm.reflection.judges import Judge, judges_by_hand
from akm.reflection.progress import Progress
from akm.reflection.reflect import Reflected, Reflection, next_call, only_reflection
from akm.store.records import IssuedTask
from akm.tasks.run import Run
from akm.text.similarity import body_key
from akm.text.tokens import estimate_tokens
from akm.vault.vault import Vault

_ID_LENGTH = 8
_MOST_TASKS_OF_A_KIND = 10  # for one judge at a time


class HandedOut(NamedTuple):
    """One question for a model."""

    id: str
    prompt: str
    schema: dict[str, Any]


def open_tasks(vault: Vault, days: int | None) -> tuple[list[HandedOut], int]:
    """Builds the tasks to answer now, and counts the subjects that must wait for their answers."""
    tasks = []
    handed_out: set[str] = set()
    seen: set[str] = set()
    with only_reflection(vault):
        progress = Progress(vault, days)
        for inquiry in Reflection(vault, progress).inquiries.values():
            for judge in judges_by_hand(vault):
                waiting = [key for key in inquiry.unjudged(judge) if key not in seen]
                seen.update(waiting)
                for keys, run in _calls(inquiry, judge, waiting):
                    issued = IssuedTask(inquiry=inquiry.name, instance=judge.instance, keys=keys)
                    task_id = body_key(repr(issued))[:_ID_LENGTH]
                    progress.issue(task_id, issued)
                    handed_out.update(keys)
                    tasks.append(HandedOut(task_id, run.batches[0].prompt, run.schema))
        progress.save()
    return tasks, len(seen - handed_out)


def take_answer(
    vault: Vault, task_id: str, answer: str, consent: Consent
) -> tuple[Reflected, Receipt]:
    """Verifies the answer to a task against the subjects themselves, and applies it as one change."""
    with only_reflection(vault):
        progress = Progress(vault)
        reflection = Reflection(vault, progress)
        judges = judges_by_hand(vault)
        issued = progress.issued(task_id) or IssuedTask(inquiry="", instance="", keys=[])
        judge = next((each for each in judges if each.instance == issued["instance"]), None)
        inquiry = reflection.inquiries.get(issued["inquiry"])
        keys = issued["keys"]
        if not judge or not inquiry or not keys or not inquiry.is_open(judge, keys):
            raise _not_open(task_id)
        run = Run(inquiry.task_for(judge, keys), judge.model)
        if len(run.batches) != 1 or run.held_back:
            raise _not_open(task_id)
        [batch] = run.batches
        reflection.result.tokens = estimate_tokens(batch.prompt + answer)
        try:
            run.accept(batch, answer)
            reflection.take(inquiry, judge, keys, run)
        except AkmError as error:
            reflection.result.failures.append(f"{error.message}. The task is still open")
        return reflection.apply(judges, consent)


def _calls(
    inquiry: Inquiry[Any], judge: Judge, waiting: list[str]
) -> Iterator[tuple[list[str], Run[Any]]]:
    """Yields the calls that can be handed out now, each with the keys of its subjects."""
    room = 1 if inquiry.is_sequential else _MOST_TASKS_OF_A_KIND
    while waiting and room:
        keys, run = next_call(inquiry, judge, waiting)
        waiting = waiting[len(keys) :]
        if run.batches:
            room -= 1
            yield keys, run


def _not_open(task_id: str) -> AkmError:
    """Makes the error for a task that is unknown, answered already, or about texts that have changed."""
    return AkmError(
        "task-not-found",
        f"No open task has the id {task_id}: it is answered already, or what it was about has "
        "changed. Nothing was changed. Get the open ones with `reflect --tasks`.",
    )
