"""Why an entry of a runtime's memory is not imported."""

import re

from akm.adapters.skill_text import procedure_of
from akm.adapters.stubs import is_stub, leads_into_vault, names_the_vault
from akm.importing.entries import Entry
from akm.importing.naming import DAY
from akm.runtimes.skills import Skill
from akm.secrets import find_secrets
from akm.text import markdown
from akm.text.decoding import fold
from akm.text.safety import is_vital

_ABOUT_ITSELF = r"^>|^\*[^*\n]+\*$|\bthis file\b|이 (?:파일|문서)[은는에]|此文件|本文件"
_FOOTER = r"[\W_]*(?:last updated|updated|최종 (?:수정|갱신|업데이트)|마지막 업데이트|最[後后]更新)\b.{0,60}"
INDEX_LINE = re.compile(r"[-*] \[[^\]\n]*\]\([^():\n]+\.md\)[^\n]*")
_FORM_TEXT = re.compile(
    r"<!--.*?-->|\*\*[^*\n]{1,40}\*\*:?|[_*]\([^()]*\)[_*]|^_[^_]+_$|^\*[^*]+\*$|^#+ [^\n]*|\W",
    re.DOTALL | re.MULTILINE,
)
_SHORT_LIVED = re.compile(
    r"\b(?:currently (?:working|on)|working on|in progress|wip|this (?:week|sprint)|right now|todo)\b"
    r"|진행 중|작업 중|이번 ?주"
)
_IDENTITY = re.compile(r"^\W*(?:you are |your name|(?:my|agent) persona|너의? 이름|너는 |페르소나)")
_LASTING = re.compile(
    r"\b(?:lessons?|learn(?:ed|t)|decid\w+|decision|correct(?:ed|ion)|prefers?|remember|from now on"
    r"|next time|root cause|turn(?:s|ed) out|never|always|mistake|agreed)\b"
    r"|교훈|배운|배웠|결정|기로 (?:했|함)|정정|지적|선호|기억|앞으로|다음부터|원인|실수|항상|절대"
)

# These are in characters.
_READ_FOR_FORM_TEXT = 5000
_READ_FOR_A_LESSON = 400
_LONGEST_FRAME = 400
_LONGEST_SHORT_LIVED = 200


def is_importable(entry: Entry) -> bool:
    """Says whether an import takes an entry when the user chooses nothing about it."""
    return not (why_never_imported(entry) or why_left_native(entry) or find_secrets(entry.text))


def why_never_imported(entry: Entry) -> str | None:
    """Says why an entry is no memory at all, such as a pointer or template text. None if it is one."""
    if entry.is_edited_stub:
        return None
    if _only_points_into_vault(entry.text):
        return "it points into the vault"
    if entry.skill and procedure_of(entry.skill.text):
        return "it is a skill that akm wrote"
    if all(INDEX_LINE.fullmatch(block.text) for block in markdown.blocks(entry.text)):
        return "it is a line of the runtime's own index"
    if _is_frame(entry) or entry.runtime.memory.is_template(entry.passage):
        return "it is template text"
    if not _FORM_TEXT.sub("", entry.text[:_READ_FOR_FORM_TEXT]):  # a form with nothing filled in
        return "it is template text"
    return None


def why_left_native(entry: Entry) -> str | None:
    """Says why an entry stays with its runtime by default. The user can take it all the same."""
    if entry.is_edited_stub:
        return None
    if entry.skill:
        if _serves_only(entry.skill, entry.runtime.title):
            return "this skill serves only its runtime"
        return None
    text = fold(entry.text)
    if _IDENTITY.search(text):
        return "identity and persona stay native"
    if entry.file.form == "log":
        opening = " ".join([*entry.passage.headings[-1:], entry.text[:_READ_FOR_A_LESSON]])
        if _LASTING.search(fold(opening)):
            return None
        return "it is the day's chatter"
    if len(text) < _LONGEST_SHORT_LIVED and _SHORT_LIVED.search(text):
        return "it is short-lived"
    return None


def _only_points_into_vault(text: str) -> bool:
    """Says whether a text is a pointer into the vault. A stub that was added to is more than that."""
    if is_stub(text):
        return True
    is_extended_stub = "(akm vault: " in text
    return not is_extended_stub and leads_into_vault(text) and names_the_vault(text)


def _serves_only(skill: Skill, runtime_title: str) -> bool:
    """Says whether a skill has files of its own beside it, or names its runtime."""
    if any(path != skill.path for path in skill.path.parent.iterdir()):
        return True
    return re.search(rf"\b{re.escape(runtime_title.lower())}\b", fold(skill.text)) is not None


def _is_frame(entry: Entry) -> bool:
    """Says whether an entry is only what its file says of itself, above or below the memories."""
    if entry.file.form == "whole":
        return False
    text = fold(markdown.HEADING.sub("", entry.text)).strip()
    if re.fullmatch(_FOOTER, text) or re.fullmatch(DAY, text):
        return True
    if len(entry.passage.headings) > 1 or markdown.BULLET.match(text):
        return False
    if len(text) >= _LONGEST_FRAME:
        return False
    return re.search(_ABOUT_ITSELF, text) is not None and not is_vital(text)
