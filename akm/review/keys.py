"""A review at the terminal: one key for each proposal. Nothing is written before the person leaves."""

from contextlib import suppress

from akm.display import style
from akm.proposals import Choice, Proposal
from akm.review.settling import Chosen
from akm.terminal import Terminal
from akm.text import gist
from akm.vault.catalog import Address

_ENTER = ("\r", "\n")
_SKIP = " "
_GROUP = "g"
_BACK = "b"
_QUIT = "q"
_SAMPLES_OF_A_GROUP = 5
_SAMPLE_LENGTH = 45
_WIDEST_LINE = 100
_MARGINS = 4
_UNBREAKABLE_SPACE = "\xa0"

# What one key chose, by the ids of the proposals. None skips a proposal.
Keystroke = dict[str, Choice | None]


def ask_in_turn(terminal: Terminal, proposals: list[Proposal]) -> list[Chosen]:
    """Shows each proposal and reads a key, until the person leaves. Ctrl-C keeps what was chosen."""
    keystrokes: list[Keystroke] = []
    with suppress(KeyboardInterrupt, EOFError):
        _read_keystrokes(terminal, proposals, keystrokes)
    answers = _joined(keystrokes)
    chosen = []
    for proposal in proposals:
        choice = answers.get(proposal.id)
        if choice:
            chosen.append(Chosen(proposal, choice.step))
    return chosen


def _read_keystrokes(
    terminal: Terminal, proposals: list[Proposal], keystrokes: list[Keystroke]
) -> None:
    """Adds each of the person's answers to `keystrokes`, and takes the last away when they go back."""
    by_id = {proposal.id: proposal for proposal in proposals}
    while True:
        answered = _joined(keystrokes)
        left = [proposal for name, proposal in by_id.items() if name not in answered]
        if left:
            _show(terminal, left[0], f"{len(answered) + 1} of {len(proposals)}")
        else:
            terminal.say(f"\nThat was all. {style('[Enter] finish  [b] back', dim=True)}")
        keystroke = _next_keystroke(terminal, left)
        if keystroke is None:
            return
        if keystroke:
            keystrokes.append(keystroke)
        elif keystrokes:
            keystrokes.pop()


def _next_keystroke(terminal: Terminal, left: list[Proposal]) -> Keystroke | None:
    """Waits for a key that means something. The result is empty to go back, and None to leave."""
    while True:
        key = _read_key(terminal)
        if key == _QUIT or (key in _ENTER and not left):
            return None
        if key == _BACK:
            return {}
        if not left:
            continue
        if key == _GROUP:
            keystroke = _answer_a_group(terminal, left)
        else:
            keystroke = _answer(terminal, key, left[:1])
        if keystroke:
            return keystroke
        if key == _GROUP:
            _show(terminal, left[0], "again")


def _answer(terminal: Terminal, key: str, proposals: list[Proposal]) -> Keystroke:
    """Gives one key to these proposals, and says what it chose. One with no such key is asked later."""
    if key == _SKIP:
        return dict.fromkeys(proposal.id for proposal in proposals)
    keystroke: Keystroke = {}
    for proposal in proposals:
        choice = _choice_for(key, proposal)
        if choice:
            keystroke[proposal.id] = choice
    labels = dict.fromkeys(choice.label for choice in keystroke.values() if choice)
    if labels:
        terminal.say(style(f"  → {', '.join(labels)}", fg="green"))
    return keystroke


def _choice_for(key: str, proposal: Proposal) -> Choice | None:
    """Finds the choice that a key stands for. Enter stands for the suggested one."""
    if key in _ENTER:
        return proposal.choices[0]
    return next((choice for choice in proposal.choices if choice.key == key), None)


def _answer_a_group(terminal: Terminal, left: list[Proposal]) -> Keystroke:
    """Shows a group of the first proposal, and gives the next key to all of its members."""
    first = left[0]
    of_its_kind = [proposal for proposal in left if proposal.kind == first.kind]
    groups = {}
    for name in first.groups:
        groups[name] = [proposal for proposal in of_its_kind if name in proposal.groups]
    picked = _pick_a_group(terminal, groups)
    if picked is None:
        return {}
    members = groups[picked]
    for proposal in members[:_SAMPLES_OF_A_GROUP]:
        sample = gist.shorten(gist.plain(proposal.text), _SAMPLE_LENGTH)
        terminal.say(style(f"    {sample}", dim=True))
    terminal.say(f"  For all {len(members)} {picked}: which key? [b] back")
    return _answer(terminal, _read_key(terminal), members)


def _pick_a_group(terminal: Terminal, groups: dict[str, list[Proposal]]) -> str | None:
    """Returns the name of the only group, or asks which of several is meant."""
    if len(groups) <= 1:
        return next(iter(groups), None)
    by_key = {str(number): name for number, name in enumerate(groups, 1)}
    offers = [f"[{key}] {len(groups[name])} {name}" for key, name in by_key.items()]
    terminal.say("  " + "  ".join(offers))
    return by_key.get(_read_key(terminal))


def _show(terminal: Terminal, proposal: Proposal, position: str) -> None:
    """Prints a proposal with its reason and its keys."""
    kind = style(proposal.kind, fg="cyan", bold=True)
    place = style(Address.of_item(proposal.path or "", proposal.item), dim=True)
    terminal.say(f"\n{kind}, {position}  {place}")
    for line in _wrapped(proposal.text):
        terminal.say(style(line, bold=True))
    for line in _wrapped(f"Why: {proposal.why}"):
        terminal.say(line)
    terminal.say("  " + style(f"[Enter] {proposal.choices[0].label}", fg="green"))
    for line in _wrapped(_other_keys(proposal)):
        terminal.say(style(line.replace(_UNBREAKABLE_SPACE, " "), dim=True))


def _other_keys(proposal: Proposal) -> str:
    """Lists the keys besides Enter, spaced so that a line never breaks within one."""
    offers = [f"[{choice.key}] {choice.label}" for choice in proposal.choices[1:]]
    offers.append("[space] skip")
    if proposal.groups:
        offers.append("[g] group")
    offers += ["[b] back", "[q] finish"]
    return "  ".join(offer.replace(" ", _UNBREAKABLE_SPACE) for offer in offers)


def _wrapped(text: str) -> list[str]:
    """Wraps and indents a text by its width on screen, where a Hangul syllable takes two cells."""
    from rich.console import Console
    from rich.text import Text

    console = Console(stderr=True)
    width = min(console.width, _WIDEST_LINE) - _MARGINS
    return [f"  {line.plain.rstrip()}" for line in Text(text).wrap(console, width)]


def _joined(keystrokes: list[Keystroke]) -> Keystroke:
    """Joins what all these keys chose."""
    answers: Keystroke = {}
    for keystroke in keystrokes:
        answers.update(keystroke)
    return answers


def _read_key(terminal: Terminal) -> str:
    """Reads one key. The end of input counts as the key that leaves."""
    return terminal.read_key() or _QUIT
