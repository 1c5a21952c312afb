"""Skills in the Agent Skills format: a folder with a `SKILL.md` in it."""

from dataclasses import dataclass
from pathlib import Path

from akm.changes.changeset import ChangeSet
from akm.runtimes.parts import Part, read_part
from akm.text.frontmatter import foreign_fields


@dataclass(frozen=True)
class Skill:
    path: Path
    name: str
    description: str
    text: str
    hidden: bool = False

    def listed(self, limit: int) -> Part:
        """The line that the prompt gets. The body loads only when the skill is used."""
        whole = f"{self.name}: {self.description}"
        part = Part(self.path, "stable", "global", "loaded", whole, whole, label="skill")
        if len(self.description) <= limit:
            return part
        reason = f"{limit:,} characters of a skill's description are listed"
        return part.cut(f"{self.name}: {self.description[:limit]}".removesuffix(": "), reason)


def skills_in(folders: list[Path], files: ChangeSet) -> list[Skill]:
    """Skills sit one or two levels down, and their folders may be links."""
    found = []
    for folder in folders:
        for path in sorted([*folder.glob("*/SKILL.md"), *folder.glob("*/*/SKILL.md")]):
            text = read_part(files, path, "stable", "global").written
            if text and not any(name[0] == "." for name in path.relative_to(folder).parts):
                header = foreign_fields(text)
                name = str(header.get("name") or path.parent.name)
                description = " ".join(str(header.get("description") or "").split())
                hidden = header.get("disable-model-invocation") is True
                found.append(Skill(path, name, description, text, hidden))
    return found
