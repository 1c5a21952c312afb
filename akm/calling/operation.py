"""How a command is declared. Its help, `akm agent`, MCP and its JSON schema all come from this."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from akm.calling.caller import Caller
from akm.parameters import NOBODY, USER, Callers
from akm.replies import as_object

if TYPE_CHECKING:
    from akm.changes.transaction import Receipt

# A dataclass, a Struct or a TypedDict. The keys of a tuple of them are joined in one JSON object.
ResultType = type | tuple[type, ...]


class Reply(NamedTuple):
    """What a command answers: `lines` for a person, and the same as a `result` for a program."""

    lines: Iterable[str]
    result: object  # one, or a tuple of several
    receipt: "Receipt | None" = None
    failed: bool = False  # exit status 1
    inconclusive: bool = False  # exit status 2

    def as_json(self) -> dict[str, Any]:
        """Joins the keys of the result and of the receipt in one JSON object."""
        parts = [self.result]
        if isinstance(self.result, tuple):
            parts = list(self.result)
        if self.receipt:
            parts.append(self.receipt)
        return as_object(*parts)


class Operation(ABC):
    """A command, as a dataclass of its parameters.

    The docstring of a subclass is its help: a sentence, then a paragraph of examples.
    """

    callers: ClassVar[Callers] = USER
    writers: ClassVar[Callers] = NOBODY  # those who can change files with it
    advice: ClassVar[str] = ""  # what a model is told beside the sentence
    result: ClassVar[ResultType]  # with `Receipt` in it, if every reply has one
    result_with: ClassVar[Mapping[str, ResultType]] = {}  # for each flag that changes the result

    @abstractmethod
    def run(self, caller: Caller) -> Reply | Iterator[Reply]:
        """Does the work. A command with several replies yields them, and each is printed at once."""

    def replies(self, caller: Caller) -> Iterator[Reply]:
        """Runs the command, and yields its reply or replies."""
        answer = self.run(caller)
        if isinstance(answer, Reply):
            yield answer
        else:
            yield from answer


class Group(NamedTuple):
    """A command with subcommands. In MCP it is one tool with an `action`."""

    help: str
    actions: dict[str, type[Operation]]
    advice: str = ""
    usual: str = ""  # the action whose name may be left out before its arguments
    alone: type[Operation] | None = None  # what runs when nothing follows the group's name

    @property
    def callers(self) -> Callers:
        """All who may call at least one of the actions."""
        callers = NOBODY
        for action in self.actions.values():
            callers |= action.callers
        return callers

    def actions_for(self, door: Callers) -> dict[str, type[Operation]]:
        """Picks the actions that may be called through this door."""
        return {name: action for name, action in self.actions.items() if door in action.callers}


class Door(NamedTuple):
    """A command that holds all the commands of another kind of caller, as `akm agent` does."""

    help: str
    opens_to: Callers
    callers: Callers = USER


Command = type[Operation] | Group | Door


class Help(NamedTuple):
    sentence: str
    examples: str


def help_of(command: Command) -> Help:
    """Splits the help of a command into its sentence and its examples."""
    if isinstance(command, Group | Door):
        text = command.help
    else:
        text = command.__doc__ or ""
    sentence, _, examples = inspect.cleandoc(text).partition("\n\n")
    return Help(sentence, examples)
