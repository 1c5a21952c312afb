"""One instance of a runtime. As it stands, this class serves those that users define."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

from akm.changes.changeset import ChangeSet
from akm.config import state_folder
from akm.errors import AkmError
from akm.process import Ran, run
from akm.runtimes.configs import Setting
from akm.runtimes.definition import Definition
from akm.runtimes.headless import Launch, Reply, Trial, borrow, put
from akm.runtimes.parts import MemoryFile, Part, present, read_part
from akm.runtimes.skills import Skill, skills_in


@dataclass(frozen=True)
class Runtime:
    """Methods that read take a ChangeSet, so they can also judge a change that is only planned."""

    definition: Definition
    home: Path
    instance: str | None = None

    measured: ClassVar[bool] = False  # whether its rules were checked against the real program
    has_own_launch: ClassVar[bool] = False
    needs_permission: ClassVar[bool | None] = None  # to write a vault; None where unknown
    memory_separator: ClassVar[str] = ""
    skips_approvals: ClassVar[bool] = True  # when headless; assumed unless known otherwise

    @classmethod
    def discover(cls, definition: Definition) -> list[Self]:
        """Every instance, whether it has been set up or not."""
        return [cls(definition, definition.home_folder)]

    @classmethod
    def recognise(cls, definition: Definition, folder: Path) -> Self | None:
        """The instance whose home or workspace this folder seems to be, for an import."""
        return None

    @property
    def name(self) -> str:
        return self.definition.name

    @property
    def label(self) -> str:
        return f"{self.name}:{self.instance}" if self.instance else self.name

    @property
    def title(self) -> str:
        return self.definition.title or self.name

    @property
    def caps(self) -> dict[str, int]:
        return self.definition.caps

    @property
    def program(self) -> str | None:
        return shutil.which(self.definition.command) if self.definition.command else None

    def is_present(self) -> bool:
        return self.home.is_dir() or self.program is not None

    def serves_chats(self, files: ChangeSet) -> bool:
        return False

    def loads_in_groups(self, path: Path) -> bool:
        return True

    # Where the block goes

    def entry_file(self, files: ChangeSet) -> Path:
        return self.home / self.definition.entry

    def project_entry_file(self, folder: Path, files: ChangeSet) -> Path | None:
        """None where the runtime reads nothing in that folder."""
        return folder / self.definition.project_entry if self.definition.project_entry else None

    def pointer_files(self) -> list[Path]:
        """Memory files that get a short pointer beside the block."""
        return []

    def seed(self, files: ChangeSet) -> str | None:
        """Text that a new entry file needs before the block, lest the block displace a default.

        None where only the runtime can write that text, by being started once.
        """
        return ""

    def objection(self, text: str, *, in_memory: bool = False) -> str | None:
        """Why the runtime would drop a file, or a memory entry, that holds this text."""
        return None

    # What a session starts with

    def instructions(self, cwd: Path | None, files: ChangeSet) -> list[Part]:
        """Entry files in load order, with those that do not arrive. Without `cwd`, global ones."""
        parts = [read_part(files, self.entry_file(files), "stable", "global")]
        if cwd and (project := self.project_entry_file(cwd, files)):
            parts.append(read_part(files, project, "work", "project"))
        return present(parts)

    def load(self, cwd: Path, files: ChangeSet) -> list[Part]:
        """All that the user's files give a session in `cwd`, in the order in which it is sent."""
        return [*self.instructions(cwd, files), *self.skill_parts(cwd, files)]

    def memory_files(self, files: ChangeSet) -> list[MemoryFile]:
        found = {path for pattern in self.definition.memory for path in self.home.glob(pattern)}
        return [MemoryFile(path) for path in sorted(found) if path.is_file()]

    def skills_folder(self, files: ChangeSet) -> Path | None:
        """Where akm puts its triggers."""
        return self.home / self.definition.skills if self.definition.skills else None

    def skills(self, cwd: Path | None, files: ChangeSet) -> list[Skill]:
        folder = self.skills_folder(files)
        return skills_in([folder] if folder else [], files)

    def skill_parts(self, cwd: Path, files: ChangeSet) -> list[Part]:
        limit = self.caps.get("skill_description", 1024)
        return [skill.listed(limit) for skill in self.skills(cwd, files) if not skill.hidden]

    # What akm adds to its config. An empty list means that it has no such thing.

    def permissions(self, command: list[str], root: Path) -> list[Setting]:
        """The least that lets it run `command` and edit the notes under `root`."""
        return []

    def can_write(self, command: list[str], root: Path, files: ChangeSet) -> bool | None:
        if not self.needs_permission:
            return None if self.needs_permission is None else True
        return self.permissions(command, root)[0].is_set(files)

    def permission_advice(self, root: Path) -> str:
        return f"Let {self.title} write to {root}, in its own settings."

    def hook(self, command: list[str]) -> list[Setting]:
        """Makes it run `command` when a session starts."""
        return []

    def hook_obstacle(self, command: list[str], files: ChangeSet) -> str | None:
        """Why a hook that is in place will not fire, and what the user can do."""
        return None

    def hook_reply(self, event: dict[str, Any], brief: str) -> str:
        return brief

    def mcp(self, command: list[str]) -> list[Setting]:
        return []

    def mcp_permissions(self) -> list[Setting]:
        return []

    # Running it headless

    def version(self) -> str | None:
        ran = run([self.program, "--version"], timeout=60) if self.program else None
        return ran.text.partition("\n")[0][:80] if ran and ran.ok else None

    @property
    def runs_headless(self) -> bool:
        return self.has_own_launch or bool(self.definition.headless)

    def stage(self, trial: Trial, files: ChangeSet) -> None:
        """Lay out the scratch files from which `launch` starts a session."""
        home, memory = self._scratch_home(trial), self.memory_files(files)
        own = [*trial.entry_texts, *(file.path for file in memory)]
        taken = {
            path.relative_to(self.home).parts[0] for path in own if path.is_relative_to(self.home)
        }
        taken |= {
            Path(pattern).parts[0]
            for pattern in (*self.definition.memory, self.definition.skills or "skills")
        }
        borrow(self.home, home, *({path.name for path in self.home.glob("*")} - taken))
        put(home / self.definition.entry, "\n\n".join(trial.entry_texts.values()))

    def sees_real_entry(self, trial: Trial) -> bool:
        return False

    def borrowed_text(self, files: ChangeSet) -> str:
        """Text in the real config that reaches a trial's session, and that cannot be rewritten."""
        return ""

    def launch(self, trial: Trial, prompt: str) -> Launch:
        values = {"{prompt}": prompt, "{vault}": str(trial.vault)}
        argv = [values.get(word, word) for word in self.definition.headless]
        if self.definition.home_variable:
            return Launch(
                argv, trial.cwd, {self.definition.home_variable: str(self._scratch_home(trial))}
            )
        home = str(trial.folder / "home")
        state = str(state_folder().parent)
        return Launch(argv, trial.cwd, {"HOME": home, "USERPROFILE": home, "XDG_STATE_HOME": state})

    def reply(self, ran: Ran, launch: Launch) -> Reply:
        return Reply(ran.text, None if ran.ok else ran.complaint)

    def stray_places(self, trial: Trial) -> list[Path]:
        """The scratch folders, beside the working one, where a wrong save would land."""
        return [self._scratch_home(trial)]

    def question(self, folder: Path, prompt: str) -> Launch | None:
        """A session with no tools, hooks or MCP servers. None where they cannot be turned off."""
        return None

    def recorded(self, url: str, cwd: Path, scratch: Path) -> Launch | None:
        """A session in `cwd` whose model is the recorder at `url`, with a dummy key."""
        return None

    def stored_prompt(self, cwd: Path) -> tuple[str, float] | None:
        """The prompt of its last session in `cwd`, and when that started."""
        return None

    def self_report(self, cwd: Path) -> Any:
        """Its own list of the messages that it would send."""
        raise AkmError("capture-failed", f"{self.title} cannot list its own context")

    def _scratch_home(self, trial: Trial) -> Path:
        inside = self.home.is_relative_to(Path.home())
        return trial.folder / "home" / (self.home.relative_to(Path.home()) if inside else "runtime")
