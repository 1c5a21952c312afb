"""Whom a task is put to."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from akm.runtimes.asking import ask
from akm.runtimes.registry import askable
from akm.vault.audience import Listener
from akm.vault.instances import blocks_of


@dataclass(frozen=True)
class Model:
    """A way to reach a model: `reply_to` takes a prompt and returns text, or raises `AkmError`."""

    title: str
    listener: Listener  # decides which subjects it is sent
    reply_to: Callable[[str], str]
    prompt_bytes: int  # the most that one prompt may have


def model_of_runtime(name: str) -> Model:
    """Returns the model behind a runtime or an instance. Refuses one whose tools cannot be turned off."""
    asking = askable(name)
    label = asking.runtime.label.lower()
    serves_groups = any(block.shared for block in blocks_of(label, Path.cwd()))
    return Model(
        title=asking.runtime.title,
        listener=Listener(label, in_group=serves_groups),
        reply_to=partial(ask, asking),
        prompt_bytes=asking.prompt_bytes,
    )
