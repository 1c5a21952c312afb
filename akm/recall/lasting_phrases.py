"""Finding the sentences in which a person says outright that something is to last.

This is only a hint for the prompt hook. What is merely implied is left to `akm reflect`.
"""

import re

from akm.text.own_words import PASTED, own_words

_PHRASES = re.compile(
    r"\b(?:from now on|from here on|(?:going|moving) forward(?! a)|in future"
    r"|(?:future|later) sessions?)\b"
    r"|(?:^|[,:;] |\b(?:and|also|please|just) )"  # these count only as an order
    r"(?:remember|keep in mind|don't forget that|in the future|next time)\b"
    r"|(?<!\w)(?<!맨 )앞으로(?! 가기)|[다담]음?부터|이제부터|기억해(?:[둬두라 .,!]|줘|$)|잊지 ?마|명심"
)
_QUOTATION = re.compile(r'"[^"\n]*"|“[^”\n]*”|`[^`\n]*`')
_SENTENCE_END = re.compile(r"(?<=[^\d][.!?])[ \t]+")
_LIST_ITEM = re.compile(r"[-*•] |\d+[.)] ")
_LONGEST = 1000  # characters
_SHORTEST_ALONE = 10  # bytes of a sentence, besides its phrase


def correction_in(prompt: str) -> str:
    """Returns each line of the user's own words from its explicit phrase on, or else nothing.

    What follows the phrase is kept, because a list or an exception may belong to it.
    """
    kept: list[str] = []
    is_list_open = False
    for line in own_words(prompt).split("\n"):
        said = _from_the_phrase_on(line)
        is_announced = is_list_open and (kept[-1].endswith(":") or _LIST_ITEM.match(line))
        if is_announced and line != PASTED:
            kept.append(line)
            continue
        if said:
            kept.append(said)
        is_list_open = said.endswith(":")
    correction = " ".join(kept)
    if len(correction) > _LONGEST:
        return f"{correction[:_LONGEST]}…"
    return correction


def _from_the_phrase_on(line: str) -> str:
    """Returns a line from its first sentence with an explicit phrase, or else nothing.

    A sentence such as "Remember that." points back, so it brings the one before it.
    """
    sentences = _SENTENCE_END.split(line.lstrip("-*• "))
    unquoted = _SENTENCE_END.split(_QUOTATION.sub(_blanked, line.lstrip("-*• ")))
    for number, sentence in enumerate(unquoted):
        said = sentence.lower().replace("’", "'")
        if said.endswith("?") or not _PHRASES.search(said):
            continue
        start = number
        if len(_PHRASES.sub("", said).encode()) < _SHORTEST_ALONE:
            start = max(number - 1, 0)
        return " ".join(sentences[start:])
    return ""


def _blanked(quotation: re.Match[str]) -> str:
    """Hides the letters of a quotation, and keeps the places at which its sentences end."""
    return re.sub(r"[^\W\d]", "_", quotation[0])
