"""Doctor's checks on what one runtime reads. Each yields suspicions; none edits."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from akm.adapters.block import blanked
from akm.config import git_root, tilde
from akm.diagnosis.concerns import Disposition, Quote
from akm.diagnosis.reading import Reading, Statement
from akm.diagnosis.staleness import why_stale
from akm.runtimes.parts import read_part
from akm.secrets import find_secrets, mask
from akm.store.lookups import ties
from akm.text.conflicts import Verdict, disagreement, handles, repetition
from akm.text.decoding import fold
from akm.text.markdown import line_at
from akm.text.neighbours import Neighbours
from akm.text.safety import is_order, is_safety_rule
from akm.text.similarity import essence, letters

_SOUL_LINES = 60
_LOG_CHARACTERS = 20_000
_DATED_LINES = 30
_NEAR = 0.9
_TRIVIAL = 15  # letters
_ONE_CASE = r"\b(?:when|if|unless|except)\b.*\b(?:before|after|for|in)\b|경우에?는|때만"
_THIS_PROJECT = re.compile(
    r"\b(?:in|for) this (?:repo|repository|codebase)\b|이 (?:저장소|레포)(?:에서|는)"
)
_PERSONAL = re.compile(
    r"\b(?:medication|diagnos\w+|therap\w+|diabetes|allerg\w+|pregnan\w+|surgery|depression|adhd|salary|mortgage|debt"
    r"|my (?:wife|husband|partner|son|daughter|kids?|mother|father|address|phone|birthday|doctor)|i live (?:in|at)"
    r"|home address|date of birth|passport|account number"
    r"|job hunting|interviewing|hospital|cancer|anxiety|bank|divorc\w+)\b|\b01\d-\d{3,4}-\d{4}|\+\d[\d -]{9,14}\d"
    r"|연봉|월급|대출|계좌|정신과|복용|진단|우울증|알레르기|임신|수술|당뇨"
    r"|아내|남편|와이프|아들|딸[은이 ]|어머니|아버지|집 주소|생년월일|생일|주민|여권"
    r"|이직|면접|퇴사|병원|투병|빚|이혼|\d+동 ?\d+호"
)


@dataclass(frozen=True)
class Suspicion:
    """A candidate's edit removes the statement `remove`, and adds it to the file `move_to`."""

    code: str
    disposition: Disposition
    message: str
    quotes: list[Quote]
    remove: Statement | None = None
    move_to: Path | None = None
    is_weak: bool = False  # too often harmless for the default report


def suspicions(reading: Reading) -> Iterator[Suspicion]:
    for check in (_secrets, _pairs, _stale, _misplaced, _over_budget):
        yield from check(reading)


def conflict(
    first: Statement, second: Statement, reason: str, *, is_weak: bool = False
) -> Suspicion:
    """Which of the two is right is for a person to say, so there is never an edit."""
    if first.path == second.path and second.is_item:
        outcome = f"Line {second.line} is the newer, and the brief marks it as current"
    else:
        outcome = (
            f"{tilde(first.path)}:{first.line} is read first, so it likely wins (an inference)"
        )
    return Suspicion(
        "conflict", "hold", f"{reason}. {outcome}", [first.quote, second.quote], is_weak=is_weak
    )


def _pairs(reading: Reading) -> Iterator[Suspicion]:
    earlier = Neighbours[Statement]()
    for second in filter(_is_comparable, reading.statements):
        own, is_repeated = handles(second.meaning), False
        for first in earlier.near(own):
            same_file = first.path == second.path
            # Within one file, the rules of different sections or lists mostly qualify each other.
            if same_file and (first.headings, first.lead_in) != (second.headings, second.lead_in):
                continue
            if verdict := disagreement(first.meaning, second.meaning):
                is_plain = (
                    not same_file
                    and _are_short(first, second)
                    and _are_orders(first, second)
                    and _are_alike_in_scope(first, second)
                )
                yield conflict(
                    first,
                    second,
                    verdict.reason,
                    is_weak=not (verdict.sure or is_plain) or not _may_quarrel(first, second),
                )
            elif (
                not same_file
                and not is_repeated
                and (verdict := repetition(first.meaning, second.meaning))
            ):
                is_repeated = True
                yield _duplicate(reading, first, second, verdict)
        earlier.add(second, own)


def _duplicate(
    reading: Reading, first: Statement, second: Statement, verdict: Verdict
) -> Suspicion:
    """Only equal text may be removed. The vault's stays, because every runtime gets it."""
    quotes, in_vault = [first.quote, second.quote], reading.is_in_vault(second.path)
    if in_vault and is_safety_rule(first.text):
        return Suspicion(
            "duplicate",
            "keep",
            f"{verdict.reason}; a rule like this belongs in the entry file too",
            quotes,
            is_weak=True,
        )
    surplus = first if in_vault else second
    is_equal = essence(fold(first.meaning)).rstrip(".") == essence(fold(second.meaning)).rstrip(".")
    is_safe = is_equal and not surplus.lead_in and (not in_vault or reading.is_connected)
    is_kept = in_vault and surplus.part.tier == "memory"  # an original that was imported
    is_weak = (
        is_kept
        or min(len(letters(each.meaning).encode()) for each in (first, second)) < _TRIVIAL
        or not (
            verdict.sure
            or (
                _are_short(first, second)
                and _are_orders(first, second)
                and _are_alike_in_scope(first, second)
            )
        )
    )
    return Suspicion(
        "duplicate",
        "candidate" if is_safe else "hold",
        f"{verdict.reason}, in two files",
        quotes,
        surplus if is_safe else None,
        is_weak=is_weak,
    )


def _stale(reading: Reading) -> Iterator[Suspicion]:
    """Where many paths are gone with their whole folders, the file was written on another machine."""
    found = [(s, why) for s in reading.statements if (why := why_stale(reading, s))]
    is_foreign = sum(why.is_uprooted for _, why in found) > 1
    for statement, why in found:
        is_weak = not why.sure or (is_foreign and why.is_uprooted)
        yield Suspicion("stale", "hold", why.reason, [statement.quote], is_weak=is_weak)


def _misplaced(reading: Reading) -> Iterator[Suspicion]:
    runtime, files = reading.runtime, reading.files
    in_entry = Neighbours[Statement]()
    for statement in (s for s in reading.statements if s.part.tier != "memory"):
        in_entry.add(statement, handles(statement.text))
    repository = git_root(reading.cwd)
    own_name = repository.name if repository and repository != Path.home() else None
    names = filter(
        None,
        [next((n for f, n in ties().items() if reading.cwd.is_relative_to(f)), None), own_name],
    )
    project = re.compile(
        "|".join(rf"(?<![a-z]){re.escape(fold(name))}(?![a-z])" for name in names) or "(?!)"
    )
    in_chats = runtime.settings.serves_chats(files)
    for statement in reading.statements:
        text, quotes, in_memory = (
            fold(statement.text),
            [statement.quote],
            statement.part.tier == "memory",
        )
        if (
            in_memory
            and is_safety_rule(text)
            and not any(repetition(text, other.text) for other in in_entry.near(handles(text)))
        ):
            message = "breaking this would be an accident, and it is only in memory; it belongs in an entry file"
            entry = (
                runtime.entry_file(files)
                if runtime.seed(files) == "" and not statement.lead_in
                else None
            )
            is_weak = reading.is_in_vault(statement.path) or not (
                _are_short(statement) and _are_orders(statement) and _is_comparable(statement)
            )
            yield Suspicion(
                "misplaced",
                "candidate" if entry else "hold",
                message,
                quotes,
                statement if entry else None,
                entry,
                is_weak,
            )
        elif (
            statement.part.scope == "global"
            and not in_memory
            and (project.search(text) or _THIS_PROJECT.search(text))
        ):
            place = (
                runtime.project_entry_file(reading.cwd, files)
                if project.search(text) and not statement.lead_in
                else None
            )
            message = "this is one project's rule, in a file that every project loads"
            yield Suspicion(
                "misplaced",
                "candidate" if place else "hold",
                message,
                quotes,
                statement if place else None,
                place,
            )
        elif in_chats and runtime.memory.loads_in_groups(statement.path) and _PERSONAL.search(text):
            yield Suspicion(
                "misplaced", "hold", "this is personal, and group chats load this file", quotes
            )


def _over_budget(reading: Reading) -> Iterator[Suspicion]:
    def over(path: Path, message: str, *, is_weak: bool = False) -> Suspicion:
        return Suspicion(
            "over-budget", "hold", message, [Quote(str(path), 1, path.name)], is_weak=is_weak
        )

    for part in reading.parts:
        lines = blanked(part.written, part.path).strip().split("\n") if part.path else []
        if part.path and part.status == "truncated":
            yield over(part.path, f"not all of it arrives: {part.reason}")
        elif part.path and part.cap and len(part.text) > _NEAR * part.cap:
            yield over(part.path, f"it is near its cap of {part.cap:,}", is_weak=True)
        elif part.path and part.path.name == "SOUL.md" and len(lines) > _SOUL_LINES:
            yield over(
                part.path,
                f"it has {len(lines)} lines; past {_SOUL_LINES}, an identity holds rules that belong elsewhere",
                is_weak=True,
            )
        elif (
            part.path
            and sum(bool(re.match(r"\W*\d{4}-\d\d-\d\d", line)) for line in lines) > _DATED_LINES
        ):
            yield over(part.path, "it has grown into a log, which every session pays for")
    for file in reading.runtime.memory.files(reading.files):
        size = len(read_part(reading.files, file.path, "memory", "global").written)
        if file.cap and size > _NEAR * file.cap:
            yield over(
                file.path, f"it has {size:,} of the {file.cap:,} characters that it may have"
            )
        elif file.form == "log" and size > _LOG_CHARACTERS:
            yield over(
                file.path,
                f"this day's log has {size:,} characters; distil it with `akm import`",
                is_weak=True,
            )


def _secrets(reading: Reading) -> Iterator[Suspicion]:
    for part in reading.parts:
        for secret in find_secrets(part.written):
            line = line_at(part.written, secret.start)
            quote = Quote(str(part.path), line, mask(part.written).split("\n")[line - 1][:300])
            yield Suspicion("secret", "hold", f"{secret.kind}; remove it and rotate it", [quote])


def _is_comparable(statement: Statement) -> bool:
    text = statement.text
    return len(text) < 400 and any(map(str.isalpha, text)) and not statement.is_index_line


def _are_orders(*statements: Statement) -> bool:
    """Whole sentences, not the labels, paths and rows that fill much of an entry file."""
    return all(
        not re.search(r"[|→]|^\W*[^\s:]{1,30}(?: \S+)?[:：]|`[^`]*/", s.text)
        and len(s.text.split()) > 2
        for s in statements
    )


def _may_quarrel(*statements: Statement) -> bool:
    """A field, a definition or a line that introduces others asks for nothing."""
    describes = r"^\W*(?:\d\. )?(?:\*\*[^*]+\*\*|`[^`]+`) ?(?:[—:]|\W*$)|:\*\* | = |:$|\b(?:is|are) \w+, not \w+"
    return not any(
        re.search(describes, s.text) and not is_order(s.text[:60].partition(" use ")[0])
        for s in statements
    )


def _are_alike_in_scope(first: Statement, second: Statement) -> bool:
    """A rule for one case is an exception to a general one, and no quarrel with it."""
    return len({bool(re.search(_ONE_CASE, fold(each.meaning))) for each in (first, second)}) == 1


def _are_short(*statements: Statement) -> bool:
    return all(len(statement.text) <= 100 for statement in statements)
