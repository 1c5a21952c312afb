"""What the name of a folder, a file or a heading says of the layer."""

import re

from akm.routing.kinds import Kind
from akm.text.decoding import fold

# Whole names, so that a folder on machine learning is not taken for one of lessons learnt.
_NAMES = {
    r"clippings?|clips|sources?|articles|papers|readwise|highlights|transcripts|원문|클리핑|스크랩": Kind(
        "source", "source"
    ),
    (
        r"(?:lessons|mistakes|errors|failures|incidents|gotchas|pitfalls"
        r"|post-?mortems)(?: learn(?:ed|t))?|교훈|실수|장애"
    ): Kind("evaluation", "failure-pattern"),
    r"how-?tos?|runbooks?|playbooks?|\w*sops?|procedures?|workflows?|checklists?|recipes|절차|매뉴얼": Kind(
        "procedure", "workflow"
    ),
    r"(?:\w+ )?decisions?|adrs?|결정(?: 사항)?": Kind("action", "decision"),
    (
        r"daily(?: notes)?|weekly|journals?|diary|logs?|meetings?"
        r"|schedules?|cycles|sessions|reports|archive|일지|일기|회의록?"
    ): Kind("action", "run"),
    r"drafts?|posts|blog|essays|slides|outputs?|deliverables|pitches|초안": Kind(
        "output", "output"
    ),
    r"(?:\w+ )?(?:rules|principles|constraints|policy)|(?:\w+ )?(?:규칙|원칙)|\w*(?:규칙|規則|规则)|禁止\w*": Kind(
        "context", "constraint"
    ),
    (
        r"(?:key |active )?(?:people|persons?|contacts|projects?|clients?)"
        r"|personal|finances?|trips|health|areas|사람|프로젝트|개인"
    ): Kind("context", "domain"),
    r"wiki|knowledge|concepts?|zettel\w*|references?|(?:paper|reading|book"
    r"|lecture) notes|resources|research|study|learning|books|지식|공부|개념": Kind(
        "knowledge", "concept"
    ),
}


def kind_by_name(*names: str) -> Kind | None:
    """Gives the kind that the first telling name of a heading, file or folder suggests, or None."""
    for name in names:
        plain = " ".join(re.findall(r"[^\W\d_]+(?:-[^\W\d_]+)?", fold(name)))
        for pattern, kind in _NAMES.items():
            if re.fullmatch(pattern, plain) or re.fullmatch(pattern, plain.replace("-", " ")):
                return kind
    return None
