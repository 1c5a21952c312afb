"""What the block says: four answers, and no rule of the vault's."""

import re
import shlex
import tomllib
from dataclasses import dataclass
from pathlib import Path

from akm import resources
from akm.adapters.program import akm_command
from akm.config import expand
from akm.errors import AkmError, RefusedError
from akm.runtimes.registry import all_runtimes
from akm.runtimes.runtime import Runtime
from akm.secrets import find_secrets
from akm.vault.layers import SYSTEM
from akm.vault.vault import Vault

OWN_LINES = f"{SYSTEM}/ADAPTER.md"
OWN_LINES_LIMIT = 400

# How to tell that a block, also an edited one, still answers each question.
QUESTIONS = {
    "where the vault is": r"`[^`\n]*[/\\][^`\n]*`|agent brief",
    "what to read at start": r"INDEX\.md|agent brief",
    "how to classify before saving": r"ROUTER\.md|agent route",
    "how Learn Back begins": r"LOOP\.md|agent learn",
}
_WORD = r"""(?:'[^'\n]*'|"[^"\n]*"|[^\s`'"])+"""
_PATH = r"`((?:~|\$HOME|[A-Za-z]:)?[/\\][^`\n]*)`"


@dataclass(frozen=True)
class Wording:
    """A block for a project's folder has no `root`: it may be committed."""

    akm: tuple[str, ...]
    root: Path | None
    language: str = "en"
    project: str | None = None
    shared: bool = False
    own_lines: tuple[str, ...] = ()
    hooked: bool = False

    @property
    def agent(self) -> list[str]:
        return [*self.akm, "agent"]

    @property
    def options(self) -> list[str]:
        project = ["--project", self.project] if self.project else []
        return [*self._vault, *project, *(["--shared"] if self.shared else [])]

    @property
    def _vault(self) -> list[str]:
        return ["--vault", self.root.as_posix()] if self.root else []

    def body(self, runtime: Runtime | None = None) -> str:
        """Laid out as Prettier would have it, so that a formatter finds nothing to change."""
        text = _wording(self.language) | (runtime.definition.pointer if runtime else {})
        own = runtime if self.root else None  # several runtimes may share a project's file
        by_heredoc = own is not None and own.definition.text_by == "heredoc"
        passing = text["by_heredoc" if by_heredoc else "by_quotes"]
        hooked = self.hooked and own is not None and own.hooks is not None
        lines = [
            f"{text['shared_start' if self.shared else 'start']} {text['by_hook' if hooked else 'recall']}",
            text["classify"],
            f"{passing} {text['by_file']}" if by_heredoc or not self.root else passing,
            text["learn_back"],
            *([text["project"]] if self.project else []),
            text["closing"],
        ]
        head = [text["title"], "", text["root" if self.root else "project_root"], ""]
        values = self._values(own) | {"text": "- <<'AKM'" if by_heredoc else "'TEXT'"}
        filled = [_filled(line, values) for line in (*head, *(f"- {line}" for line in lines))]
        return "\n".join([*filled, *(f"- {line}" for line in self.own_lines)])

    def memory_line(self) -> str:
        return _filled(_wording(self.language)["memory"], self._values(None))

    def _values(self, runtime: Runtime | None) -> dict[str, str]:
        def spell(command: list[str]) -> str:
            return runtime.settings.shell_line(command) if runtime else shlex.join(command)

        # A runtime that leaves no mark in its shell is known only by saying who it is.
        is_unmarked = runtime is not None and not runtime.definition.shell_variable
        claim = ["--instance", runtime.full_name] if runtime and is_unmarked else []
        saving = [*claim, *self._vault, *(["--shared"] if self.shared else [])]
        return {
            "root": self.root.as_posix() if self.root else "",
            "brief": spell([*self.agent, "brief", *claim, *self.options]),
            "recall": spell([*self.agent, "recall", *claim, *self.options]),
            "route": spell([*self.agent, "route", *saving]),
            "learn": spell([*self.agent, "learn", "open", *saving]),
            "project": shlex.quote(self.project or ""),
        }


def _filled(line: str, values: dict[str, str]) -> str:
    return re.sub(r"\{(\w+)\}", lambda match: values.get(match[1], match[0]), line)


def wording_for(
    vault: Vault,
    *,
    portable: bool = False,
    project: str | None = None,
    shared: bool = False,
    program: str | None = None,
    hooked: bool = False,
) -> Wording:
    for value in (str(vault.root), project or ""):
        if re.search(r"[`\x00-\x1f]|<!--|-->", value):
            message = f"{value!r} has a backtick, a line break or a comment mark in it. Rename it."
            raise AkmError("name-unsafe", message)
    akm, root = (("akm",), None) if portable else (akm_command(program), vault.root)
    return Wording(akm, root, vault.settings.language, project, shared, own_lines(vault), hooked)


def own_lines(vault: Vault) -> tuple[str, ...]:
    """The user's additions to every block. They come from the vault, so they are checked."""
    lines = (line.strip() for line in vault.read(OWN_LINES).body.split("\n"))
    kept = tuple(re.sub(r"^[-*] +", "", line) for line in lines if line and line[0] != "#")
    text = "\n".join(kept)
    if not text:
        return ()
    problems = [
        len(text) > OWN_LINES_LIMIT and f"it has {len(text)} characters, and {OWN_LINES_LIMIT} fit",
        re.search(r"(?<!\S)@\S", text) and "a word that starts with `@` would import a file",
        re.search("<!--|-->", text) and "it has an HTML comment",
        re.search("```|~~~", text) and "it has a code fence",
        find_secrets(text) and "it holds a secret",
        *(runtime.objection(text) for runtime in all_runtimes()),
    ]
    if problem := next(filter(None, problems), None):
        raise RefusedError("adapter-lines", f"{OWN_LINES} is refused: {problem}. Reword it.")
    return kept


def unanswered(body: str) -> list[str]:
    return [question for question, sign in QUESTIONS.items() if not re.search(sign, body)]


def roots_named(text: str) -> list[Path]:
    """The vault in each `--vault`, and in the first code span that is a plain path."""
    words = [_split(word) for word in re.findall(rf"--vault[ =]({_WORD})", text)]
    spans = [span for span in re.findall(_PATH, text) if " agent " not in span][:1]
    names = dict.fromkeys([*spans, *(word[0] for word in words if word)])
    return [expand(re.sub(r"^\$HOME", "~", name)) for name in names]


def _split(word: str) -> list[str]:
    try:
        return shlex.split(word)
    except ValueError:
        return []


def _wording(language: str) -> dict[str, str]:
    return tomllib.loads(resources.read(f"adapters/block/{language}.toml"))
