"""The part of a brief that binds a subagent: safety, the project's rules, and what holds for any task."""

from akm.recall.budget import LIMIT, Room
from akm.recall.sections import BriefLine, Section

_USUAL_SIZE = 4000  # characters. Only safety rules may take more.
_AROUND_THE_RULES = 600  # characters, for the first and last lines


def binds(line: BriefLine) -> bool:
    """Tells whether a line that holds for any task is a rule, and no handoff or fact."""
    if line.memo.kind == "handoff":
        return False
    return line.memo.vital or line.memo.kind in ("preference", "rule")


def binding_sections(sections: list[Section]) -> list[Section]:
    """Cuts the sections of a brief down to the rules that fit, and drops those that have none."""
    kept = []
    text = ""
    for section in sections:
        lines = []
        for line in filter(binds, section.lines):
            size = _USUAL_SIZE
            if line.memo.vital:
                size = LIMIT - _AROUND_THE_RULES
            if Room.of(size).holds(text + line.bullet):
                lines.append(line)
                text += line.bullet
        if lines:
            kept.append(section._replace(lines=lines, spare=[]))
    return kept
