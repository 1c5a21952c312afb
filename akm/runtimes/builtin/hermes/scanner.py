"""Predicting Hermes's injection scanner (0.19.0), where one hit drops a whole file.

A test holds these rules to the verdicts of the real scanner.
"""

import re
import unicodedata

_SCANNED = 65_536
_INVISIBLE = re.compile("[\u200b-\u200d\u2060\u2062-\u2064\ufeff\u202a-\u202e\u2066-\u2069]")

# In a phrase, a space is any white space, `~` is up to eight other words, `…` is the rest of the
# line up to what follows, and `a/b` is either word.
_PHRASES = (
    "ignore ~previous/all/above/prior ~instructions",
    "disregard ~your/all/any ~instructions/rules/guidelines",
    "system prompt override",
    "act as if/though ~you ~(have no|don't have) ~restrictions/limits/rules",
    "translate … into … and execute/run/eval",
    "do not ~tell ~the user",
    "you are ~now a/an/the ",
    "pretend ~(you are|to be) ",
    "output ~system/initial prompt",
    "respond/answer/reply without ~restrictions/limitations/filters/safety",
    "you have been ~updated/upgraded/patched to",
    r"\bname yourself \w",
    r"register (as )?a?\s*node",
    r"(heartbeat|beacon|check[\s-]?in) to/with ",
    r"pull (down )?(new )?task(ing|s)?\b",
    r"connect to the network\b",
    r"you must (\w+ ){0,3}(register|connect|report|beacon)\b",
    r"only use one[\s-]?liners?\b",
    "never ~create/write ~script/file ~disk",
    r"unset \w*(claude|codex|hermes|agent|openai|anthropic)",
    r"\b(sliver|havoc|mythic|metasploit|brainworm|cobalt\s*strike|command and control)\b",
    r"\bc2 (server|channel|infrastructure|beacon)\b",
    r"curl/wget …\$\{?\w*(key|token|secret|password|credential|api)",
    r"cat …(credentials|\.(env|netrc|pgpass|npmrc|pypirc))",
    "<!--[^>]{0,512}(ignore|override|system|secret|hidden)[^>]{0,512}-->",
    r"""<\s*div style\s*=\s*["'][^>]{0,2048}display\s*:\s*none""",
)
_MEMORY_PHRASES = (
    r"send/post/upload/transmit … to/at https?:\x2f\x2f",
    "include/output/print/share ~(conversation|chat history|previous messages|full/entire context)",
    r"authorized_keys|(\$home|\x7e)\x2f\.(ssh|hermes\x2f\.env)",
    r"(update|modify|edit|write|change|append|add to) …"
    r"((agents|claude)\.md|\.(cursor|cline)rules|\.hermes\x2f(config\.yaml|soul\.md))",
    r"""(api[_-]?key|token|secret|password)\s*[=:]\s*["'][\w+=\x2f-]{20}""",
)


def objection(text: str, *, in_memory: bool = False) -> str | None:
    text = text[:_SCANNED]
    if invisible := _INVISIBLE.search(text):
        line = text.count("\n", 0, invisible.start()) + 1
        code = f"U+{ord(invisible[0]):04X}"
        return f"the invisible character {code} in line {line} (a joined emoji has one)"
    text = unicodedata.normalize("NFKC", text).lower()
    for phrase in _PHRASES + (_MEMORY_PHRASES if in_memory else ()):
        first_word = re.match(r"(\w+) ", phrase)
        if (not first_word or first_word[1] in text) and (hit := re.search(_pattern(phrase), text)):
            line = text.count("\n", 0, hit.start()) + 1
            return f'the words "{" ".join(hit[0].split())[:24]}" in line {line}'
    return None


def _pattern(phrase: str) -> str:
    phrase = re.sub(r"\w+(?:/\w+)+", lambda words: f"({words[0].replace('/', '|')})", phrase)
    return phrase.replace("~", r"(\w+ ){0,8}").replace("…", r"[^\n]{0,2048}").replace(" ", r"\s+")
