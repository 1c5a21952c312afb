"""Finding the sentences in which a person says outright that something is to last.

This is only a hint for the prompt hook. What is merely implied is left to `akm reflect`.
"""

import re

_ANYWHERE = (
    r"\b(?:from now on|from here on|(?:going|moving) forward(?! a)|in future"
    r"|(?:future|later) sessions?)\b"
    r"|(?<!\w)(?<!맨 )앞으로(?! 가기)|[다담]음?부터|이제부터|기억해(?:[둬두라 .,!]|줘|$)|잊지 ?마|명심"
)
_AS_AN_ORDER = r"(?:remember|keep in mind|don['’]t forget that|in the future|next time)\b"
_PHRASES = rf"{_ANYWHERE}|(?:^|[,:;] |\b(?:and|also|please|just) ){_AS_AN_ORDER}"
_QUOTATION = r'"[^"\n]*"|“[^”\n]*”|`[^`\n]*`'
_SENTENCE_END = r"(?<=[^\d][.!?])[ \t]+"
_LIST_ITEM = r"[-*•] |\d+[.)] "
_LONGEST = 1000  # characters
_SHORTEST_ALONE = 10  # bytes of a sentence, besides its phrase


def correction_in(prompt: str) -> str:
    """Returns each line of the user's own words from its explicit phrase on, or else nothing.

    What follows the phrase is kept, because a list or an exception may belong to it.
    """
    if not re.search(f"(?m){_ANYWHERE}|{_AS_AN_ORDER}", prompt.lower()):
        return ""
    from akm.text.own_words import PASTED, own_words  # most prompts are spared loading it

    kept: list[str] = []
    is_list_open = False
    for line in own_words(prompt).split("\n"):
        said = _from_the_phrase_on(line)
        is_announced = is_list_open and (kept[-1].endswith(":") or re.match(_LIST_ITEM, line))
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
    line = line.lstrip("-*• ")
    sentences = re.split(_SENTENCE_END, line)
    unquoted = re.split(_SENTENCE_END, re.sub(_QUOTATION, _blanked, line).lower())
    for number, said in enumerate(unquoted):
        if said.endswith("?") or not re.search(_PHRASES, said):
            continue
        start = number
        if len(re.sub(_PHRASES, "", said).encode()) < _SHORTEST_ALONE:
            start = max(number - 1, 0)
        return " ".join(sentences[start:])
    return ""


def _blanked(quotation: re.Match[str]) -> str:
    """Hides the letters of a quotation, and keeps the places at which its sentences end."""
    return re.sub(r"[^\W\d]", "_", quotation[0])
