"""Who is behind a call: the user, or a session of one runtime's instance."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from akm.changes.files import DISK
from akm.parameters import Callers
from akm.runtimes.definition import calling_runtimes, definitions
from akm.vault.audience import THE_USER, Listener
from akm.vault.instances import installed, listener_for


@dataclass(frozen=True)
class Identity:
    """The evidence of who is calling, apart from the environment, and what follows from it."""

    door: Callers = Callers.USER
    served: str = ""  # the instance that an MCP server was started for
    client: str = ""  # the name that an MCP client gave
    claimed: str = ""  # the instance that an agent says it is
    shared: bool = False  # the call comes from a group chat

    @cached_property
    def runtime(self) -> str:
        """The name of the runtime that is calling. It is empty for a person."""
        for instance in (self.served, *calling_runtimes(self.client), self.claimed):
            if instance:
                return instance.partition(":")[0]
        return ""

    @property
    def is_person(self) -> bool:
        """Whether the user is calling: not through the agents' doors, nor from a runtime's shell."""
        return self.door is Callers.USER and not self.runtime

    @cached_property
    def listener(self) -> Listener:
        """Whom the answer is for, in whatever project."""
        if self.is_person:
            return THE_USER
        instances = self._instances()
        shared = self.shared
        if not instances and not shared:
            shared = _has_unmarked_group_chat()
        listener = listener_for(instances, Path.cwd(), shared=shared)
        if self.door is Callers.MCP and _may_be_in_a_chat(listener):
            return listener._replace(in_group=True)
        return listener

    def _instances(self) -> list[str]:
        """Names the instances that may be calling, by the best evidence that there is.

        What an agent claims counts only for a runtime that leaves no mark in its shell.
        """
        if self.served:
            return [self.served]
        marked = calling_runtimes(self.client)
        if marked:
            return list(marked)
        if self.claimed.partition(":")[0] in _unmarked_runtimes():
            return [self.claimed]
        return []


def _unmarked_runtimes() -> set[str]:
    """Names the runtimes that set no variable in their shell, and so cannot be recognised."""
    return {name for name, each in definitions().items() if not each.shell_variable}


def _has_unmarked_group_chat() -> bool:
    """Tells whether a caller who is not recognised could be an instance that serves group chats."""
    unmarked = _unmarked_runtimes()
    return any(each.shared for each in installed() if each.runtime in unmarked)


def _may_be_in_a_chat(listener: Listener) -> bool:
    """Tells whether the instance serves chats that the user has not declared private.

    One MCP server answers all of an instance's sessions, and is not told which one is asking.
    """
    from akm.runtimes.registry import all_runtimes

    labels = set(listener.instance.split("+"))
    labels -= {each.label for each in installed() if each.private}
    return any(r.label in labels and r.settings.serves_chats(DISK) for r in all_runtimes())
