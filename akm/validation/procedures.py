"""Finds the parts that a procedure lacks, in English or Korean."""

import re

from akm.text.decoding import fold

_STEPS = (
    r"^[ \t]*(?:\d{1,2}[.)]|[-*] \[[ x]\]|step \d)|\b(?:steps?|then|first)\b|[ (]2[.)] |→|->"
    r"|단계|순서|먼저|다음|[한된] [뒤후]|①"
)
_PARTS = {
    "steps": _STEPS,
    "failure points": r"fail|pitfall|gotcha|caveat|watch out|goes wrong|troubleshoot|guardrail|beware"
    r"|\bwarning|roll ?back|\berrors?\b|stops with|breaks|aborts|멈[춰춘추]"
    r"|실패|주의|함정|오류|에러|가드레일|롤백|안 ?되면|문제",
    "verification": r"verif|\bconfirm|\bcheck (?:that|it|the)|\bchecks?\**:|done when|make sure|expect"
    r"|^#+ *(?:done|check|validat)|검증|확인|완료 ?(?:기준|조건)",
}
TRIGGER = "trigger|when to use|use when|트리거|언제|발동"
_SKILL_PARTS = {
    "trigger": TRIGGER,
    "input": "input|argument|입력",
    "steps": "step|instruction|procedure|workflow|단계|절차|순서",
    "output": "output|result|출력|산출물|결과",
    "guardrails": "guardrail|failure point|가드레일|주의|금지|실패 지점",
    "done": "done|verif|완료|검증",
}


def missing_parts(body: str) -> list[str]:
    """Names what a procedure lacks of its steps, failure points and verification."""
    text = fold(body)
    return [name for name, sign in _PARTS.items() if not re.search(sign, text, re.MULTILINE)]


def missing_skill_parts(body: str) -> list[str]:
    """Names those of a skill's six parts that have neither a heading nor a label."""
    labels = "\n".join(re.findall(r"^(?:#+ .*|[-* ]*[^\n:]{1,30}:)", fold(body), re.MULTILINE))
    return [name for name, sign in _SKILL_PARTS.items() if not re.search(sign, labels)]
