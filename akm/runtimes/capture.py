"""Learning what a runtime really sends to its model."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from akm.runtimes.configs import as_list
from akm.runtimes.headless import Launch

if TYPE_CHECKING:
    from akm.runtimes.runtime import Runtime


@dataclass(frozen=True)
class Capture(ABC):
    runtime: "Runtime"

    @abstractmethod
    def recorded(self, url: str, cwd: Path, scratch: Path) -> Launch:
        """A session in `cwd` whose model is the recorder at `url`, with a dummy key."""

    def prompt_in(self, request: dict[str, Any]) -> str | None:
        """None for a request that is not the session's own, such as one for a title."""
        if not request.get("tools") and not any(
            "tools" in each for each in as_list(request.get("input"))
        ):
            return None
        return text_in(
            [request.get(key) for key in ("system", "instructions", "messages", "input")]
        )

    def stored_prompt(self, cwd: Path) -> tuple[str, float] | None:
        """The prompt of its last session in `cwd`, and when that started."""
        return None

    def self_report(self, cwd: Path) -> str | None:
        """Its own account of what it would send."""
        return None


def text_in(value: Any) -> str:
    """The words of a message, or of a list of them, in any of the three wire formats."""
    if isinstance(value, dict):
        return text_in(value.get("text") or value.get("content"))
    if isinstance(value, list):
        return "\n\n".join(filter(None, map(text_in, value)))
    return value if isinstance(value, str) else ""
