"""Finding, in an account of a failure, the sentences that say what to do."""

import re

from akm.text import gist

_ADVICE = (
    r"(?i)\b(?:always|never|must|should|instead|from now on|next time|make sure|in (?:the )?future|don't|do not)\b"
    r"|^(?:fix|prevention|lesson|solution|rule|remedy)\b|^(?:예방|해결|교훈|대책)"
    r"|다음부터|앞으로|반드시|항상|대신|말 것|[해어아여]야 |할 것|하자"
)
_PAST = (
    r"(?i)\b(?:was|were|had|did|didn't|wasn't|\w{3,}ed|went|got|took|made|ran|broke|lost|sent|because)\b"
    r"|[았었였했됐랐졌났갔왔쳤렸겼봤]"
)
_FAILURE = (
    r"(?i)\b(?:fail|broke|error|bug|crash|incident|wrong|lost"
    r"|mistake|cause)|실패|오류|에러|버그|사고|실수|원인|錯|失敗"
)
_LEANS = (
    r"(?i)\b(?:it|them|this|that|those|these|there|instead)\b|그것|이것|그 |이를|대신|원인|때문"
)


def prevention_in(account: str) -> str:
    """Gives the sentences of a failure's account that say what to do, or an empty text.

    People tell what happened in the past tense, and end on what to do.
    """
    sentences = gist.sentences(account)
    if [each for each in sentences if re.search(_ADVICE, each)] == sentences[:1]:
        return gist.description(account)
    start = len(sentences)
    while start > 1 and _advises(sentences[start - 1]):
        start -= 1
    return " ".join(sentences[start:] or [each for each in sentences if re.search(_ADVICE, each)])


def tells_of_failure(text: str) -> bool:
    """Tells whether the start of a text has words that say that something went wrong."""
    return re.search(_FAILURE, text[:2000]) is not None


def stands_alone(prevention: str) -> bool:
    """Tells whether advice makes sense without its symptom. `Pin the version instead.` does not."""
    return len(prevention.encode()) >= 60 and not re.search(_LEANS, prevention[:30])


def _advises(sentence: str) -> bool:
    """Tells whether a sentence reads as advice: it has such words, or is not in the past tense."""
    ending = sentence[-8:] if not sentence[-3:].isascii() else sentence[:30]
    return bool(re.search(_ADVICE, sentence)) or not re.search(_PAST, ending)
