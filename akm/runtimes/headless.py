"""Starting a runtime with no terminal, and reading what it prints."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from akm.changes.files import Files
from akm.config import state_folder
from akm.process import Ran, run
from akm.runtimes.hooks import Commands

if TYPE_CHECKING:
    from akm.runtimes.runtime import Runtime


@dataclass(frozen=True)
class Trial:
    """The scratch places of a blind test. A runtime may make a home for itself in `folder`."""

    folder: Path
    cwd: Path
    vault: Path
    agent: list[str]  # `akm agent`, as the block spells it
    entry_texts: dict[Path, str]  # by real path, with the root rewritten
    hooks: Commands | None = None  # they lead to the scratch vault
    may_write: bool = False  # in `cwd`
    may_run: list[str] = field(default_factory=list)  # one command, beside akm's

    @property
    def entry_text(self) -> str:
        return "\n\n".join(self.entry_texts.values())

    @property
    def memory(self) -> Path:
        """Where native memory is pointed, for the runtimes that can be told."""
        return self.folder / "memory"


@dataclass(frozen=True)
class Launch:
    """`env` is laid over ours; None removes a variable."""

    argv: list[str]
    cwd: Path
    env: dict[str, str | None] = field(default_factory=dict)
    stdin: str = ""

    def run(self, timeout: float) -> Ran:
        return run(
            self.argv,
            cwd=self.cwd,
            env=self.environment,
            stdin=self.stdin.encode(),
            timeout=timeout,
        )

    @property
    def environment(self) -> dict[str, str]:
        return {
            name: value for name, value in {**os.environ, **self.env}.items() if value is not None
        }


@dataclass(frozen=True)
class Answer:
    """`failure` says why the model gave no answer. `denied` lists calls that were not allowed."""

    text: str = ""
    failure: str | None = None
    denied: tuple[str, ...] = ()
    model: str | None = None
    tokens: int | None = None
    cost: float | None = None


@dataclass(frozen=True)
class Headless:
    """A session for a blind test: the user's login and entry text, in scratch folders."""

    runtime: "Runtime"

    skips_approvals: ClassVar[bool] = True  # assumed, unless known otherwise
    runs_hooks: ClassVar[bool] = True

    @property
    def program(self) -> str:
        return (self.runtime.definition.headless or [self.runtime.definition.command])[0]

    def stage(self, trial: Trial, files: Files) -> None:
        """Lay out the scratch files from which `launch` starts a session."""
        definition, real_home, home = self.runtime.definition, self.runtime.home, self.home(trial)
        own = [*trial.entry_texts, *(file.path for file in self.runtime.memory.files(files))]
        taken = {p.relative_to(real_home).parts[0] for p in own if p.is_relative_to(real_home)}
        taken |= {
            Path(name).parts[0] for name in (*definition.memory, definition.skills or "skills")
        }
        borrow(real_home, home, *({path.name for path in real_home.glob("*")} - taken))
        write_scratch(home / definition.entry, trial.entry_text)

    def launch(self, trial: Trial, prompt: str) -> Launch:
        definition, values = (
            self.runtime.definition,
            {"{prompt}": prompt, "{vault}": str(trial.vault)},
        )
        argv = [values.get(word, word) for word in definition.headless]
        if definition.home_variable:
            return Launch(argv, trial.cwd, {definition.home_variable: str(self.home(trial))})
        home, state = str(trial.folder / "home"), str(state_folder().parent)
        return Launch(argv, trial.cwd, {"HOME": home, "USERPROFILE": home, "XDG_STATE_HOME": state})

    def answer(self, ran: Ran, launch: Launch) -> Answer:
        return Answer(ran.text, None if ran.ok else ran.complaint)

    def home(self, trial: Trial) -> Path:
        """The scratch folder that stands in for the runtime's own."""
        own = self.runtime.home
        inside = own.is_relative_to(Path.home())
        return trial.folder / "home" / (own.relative_to(Path.home()) if inside else "runtime")

    def hook_config(self, trial: Trial) -> dict[str, Any]:
        """The trial's hooks, as the runtime's config has them."""
        hooks = self.runtime.hooks
        settings = hooks.settings(trial.hooks) if hooks and trial.hooks else []
        return {"hooks": {each.keys[-1]: [each.value] for each in settings}} if settings else {}

    def stray_places(self, trial: Trial) -> list[Path]:
        """The scratch folders, beside the working one, where a wrong save would land."""
        return [self.home(trial)]

    def sees_real_entry(self, trial: Trial) -> bool:
        return False

    def borrowed_text(self, files: Files) -> str:
        """Text in the real config that reaches the session, and that cannot be rewritten."""
        return ""


def json_objects(text: str) -> list[dict[str, Any]]:
    """The objects that start a line, among whatever else was printed."""
    found, decoder, position = [], json.JSONDecoder(), 0
    text = f"\n{text}"
    while (start := text.find("\n{", position)) >= 0:
        try:
            value, position = decoder.raw_decode(text, start + 1)
            found.append(value)
        except ValueError:
            position = start + 1
    return found


def write_scratch(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="\n")
    return path


def borrow(real_home: Path, scratch_home: Path, *names: str) -> None:
    """Link to logins and settings where they are: a copy of a login could go stale, or leak."""
    scratch_home.mkdir(parents=True, exist_ok=True)
    for name in names:
        if (real_home / name).exists():
            (scratch_home / name).symlink_to(real_home / name)
