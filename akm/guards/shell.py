"""The simple commands in a line of shell, as lists of words. Nothing is expanded or run.

A full parser takes longer to import than the tool hook may run. This one knows quotes, lists, pipes,
substitutions, here-documents and the programs that start other programs.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

_QUOTED = r"""'[^']*'|"(?:[^"\\]|\\.)*+\""""
_TOKEN = (
    r"(?s)(?P<skip>#[^\n]*|\\\n)|(?P<redirect>\d?[<>]+[&|]?|&>>?)|(?P<sign>\$\(|[;&|()`\n])"
    rf"""|(?P<word>(?:[^\s;&|()<>'"\\`$]|\$(?!\()|\\[^\n]|{_QUOTED})++)"""
)
_HEREDOC = (
    r"""(?s)(\b(?:ba|z)?sh +)?(?<!<)<<-? *(['"]?)(\w+)\2([^\n]*\n)(.*?\n)??[ \t]*\3(?=\n|\)|\Z)"""
)
_KEYWORDS = ("if", "then", "elif", "else", "while", "until", "do", "{", "!")
# Each with the options that take a value.
_WRAPPERS = {
    "sudo": "-u -g", "doas": "-u", "env": "-u -C", "xargs": "-I -n -P -d", "nice": "-n", "timeout": "-s -k",
    "time": "", "nohup": "", "command": "", "exec": "", "npx": "-p", "uvx": "--from",
}  # fmt: skip
_RUNNERS = (
    "uv run",
    "poetry run",
    "pipenv run",
    "pnpm exec",
    "npm exec",
    "bundle exec",
    "mise exec",
)
_SEARCHERS = ("grep", "egrep", "rg", "ag", "awk", "sed", "jq")
_SHELLS = ("sh", "bash", "zsh", "dash", "pwsh", "powershell")
_DEPTH = 5


def commands_in(line: str, depth: int = 0) -> Iterator[tuple[list[str], list[str]]]:
    """Each command's words, and the files that it redirects."""
    if "<<" in line:  # a here-document is text, unless a shell reads it
        line = re.sub(_HEREDOC, lambda found: found[4] + (found[5] or "" if found[1] else ""), line)
    words, files, outer = list[str](), list[str](), list[tuple[str, list[str], list[str]]]()
    previous = None
    for token in re.finditer(_TOKEN, f"{line}\n"):
        kind, text = token.lastgroup, token[0]
        if kind == "word":
            (files if previous == "redirect" else words).append(_unquoted(text))
            for inner in _substitutions(text) if depth < _DEPTH else ():
                yield from commands_in(inner, depth + 1)
        elif text in ("(", "$(") or (text == "`" and [sign for sign, *_ in outer[-1:]] != ["`"]):
            outer.append((text, words, files))
            words, files = [], []
        elif kind == "sign":
            yield from _unwrapped(words, files, depth)
            _, words, files = outer.pop() if outer and text in ")`" else ("", [], [])
        previous = kind


def files_named(words: list[str]) -> list[str]:
    """The arguments that may be files: not what is printed, a message, or the pattern of a search."""
    program, *rest = words
    if program in ("echo", "printf", *_WRAPPERS):  # what a wrapper starts is a command of its own
        return []
    if program in ("git", "gh"):
        rest = [
            word
            for before, word in pairwise(words)
            if not re.fullmatch(r"-a?m|--(?:message|body|title)", before)
        ]
    names = [word.rpartition("=")[2] for word in rest if word[:1] != "-" or "=" in word]
    return [name for name in names[program in _SEARCHERS :] if name]


def _unquoted(word: str) -> str:
    """A backslash before a letter stays, as it does in a Windows path."""
    return re.sub(
        rf"(?s){_QUOTED}|\\\W",
        lambda f: f[0][1] if f[0][0] == "\\" else f[0][1:-1].replace('\\"', '"'),
        word,
    )


def _substitutions(word: str) -> list[str]:
    quoted = (
        " ".join(part for part in re.findall(f"(?s){_QUOTED}", word) if part[0] == '"')
        if '"' in word
        else ""
    )
    return (
        ["".join(inner) for inner in re.findall(r"(?<!\\)(?:\$\(([^()]*)|`([^`]*)`)", quoted)]
        if quoted
        else []
    )


def _unwrapped(
    words: list[str], files: list[str], depth: int
) -> Iterator[tuple[list[str], list[str]]]:
    """The command as it stands, and each that it starts."""
    start = next(
        (n for n, w in enumerate(words) if w not in _KEYWORDS and not re.match(r"\w+=", w)),
        len(words),
    )
    program, *rest = words[start:] or [""]
    program = program.replace("\\", "/").rpartition("/")[2].removesuffix(".exe")
    if program or files:
        yield [program, *rest], files
    if depth >= _DEPTH:
        return
    if program in _WRAPPERS:
        yield from _unwrapped(
            _after_options(rest, _WRAPPERS[program])[program == "timeout" :], [], depth + 1
        )
    elif " ".join([program, *rest[:1]]) in _RUNNERS:
        yield from _unwrapped(_after_options(rest[1:], "--with --project"), [], depth + 1)
    elif program == "find":
        for number in (n for n, word in enumerate(rest) if word in ("-exec", "-execdir")):
            yield from _unwrapped(rest[number + 1 :], [], depth + 1)
    elif program == "git" and (own := _after_options(rest, "-C -c")) != rest:
        yield [program, *own], []
    elif program == "eval":
        yield from commands_in(" ".join(rest), depth + 1)
    elif program in _SHELLS and any(re.fullmatch(r"-\w*c|-Command", word) for word in rest):
        yield from commands_in(" ".join(_after_options(rest, "-o")[:1]), depth + 1)


def _after_options(words: list[str], with_value: str) -> list[str]:
    start = 0
    while start < len(words) and words[start].startswith("-"):
        start += 1 + (words[start] in with_value.split())
    return words[start:]
