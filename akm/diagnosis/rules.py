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
from akm.state import ties
from akm.text.conflicts import disagreement, handles, repetition
from akm.text.decoding import fold
from akm.text.markdown import line_at
from akm.text.neighbours import Neighbours
from akm.text.safety import is_safety_rule
from akm.text.secrets import find_secrets, mask

_SOUL_LINES = 60
_LOG_CHARACTERS = 20_000
_DATED_LINES = 30
_NEAR = 0.9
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


def suspicions(reading: Reading) -> Iterator[Suspicion]:
    for check in (_secrets, _pairs, _stale, _misplaced, _over_budget):
        yield from check(reading)


def conflict(first: Statement, second: Statement, reason: str, *, sure: bool) -> Suspicion:
    message = f"{reason}. {tilde(first.path)}:{first.line} is read first, so it likely wins (an inference)"
    sure = sure and _is_one_sentence(second)
    return Suspicion(
        "conflict",
        "candidate" if sure else "hold",
        message,
        [first.quote, second.quote],
        second if sure else None,
    )


def _pairs(reading: Reading) -> Iterator[Suspicion]:
    statements = [s for s in reading.statements if len(s.text) < 400]
    earlier = Neighbours[Statement]()
    for second in statements:
        own = handles(second.text)
        for first in earlier.near(own):
            same_file = first.path == second.path
            verdict = disagreement(first.text, second.text)
            # Within one file, an author's neighbouring rules mostly qualify each other.
            if verdict and (
                not same_file
                or (
                    (verdict.sure or _are_short(first, second))
                    and first.headings == second.headings
                )
            ):
                if verdict.sure or _are_short(first, second):
                    yield conflict(first, second, verdict.reason, sure=verdict.sure)
            elif not same_file and (verdict := repetition(first.text, second.text)):
                yield _duplicate(reading, first, second, verdict.reason, sure=verdict.sure)
        earlier.add(second, own)


def _duplicate(
    reading: Reading, first: Statement, second: Statement, reason: str, *, sure: bool
) -> Suspicion:
    quotes = [first.quote, second.quote]
    if reading.is_in_vault(second.path):
        if is_safety_rule(first.text):
            return Suspicion(
                "duplicate",
                "keep",
                f"{reason}; a rule like this belongs in the entry file too",
                quotes,
            )
        second = first  # the vault's is the one that every runtime gets
    return Suspicion(
        "duplicate",
        "candidate" if sure else "hold",
        f"{reason}, in two files",
        quotes,
        second if sure else None,
    )


def _stale(reading: Reading) -> Iterator[Suspicion]:
    for statement in reading.statements:
        if verdict := why_stale(reading, statement):
            sure = verdict.sure and len(statement.text) < 200
            yield Suspicion(
                "stale",
                "candidate" if sure else "hold",
                verdict.reason,
                [statement.quote],
                statement if sure else None,
            )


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
            entry = runtime.entry_file(files) if runtime.seed(files) == "" else None
            yield Suspicion(
                "misplaced",
                "candidate" if entry else "hold",
                message,
                quotes,
                statement if entry else None,
                entry,
            )
        elif (
            statement.part.scope == "global"
            and not in_memory
            and (project.search(text) or _THIS_PROJECT.search(text))
        ):
            place = runtime.project_entry_file(reading.cwd, files) if project.search(text) else None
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
    def over(path: Path, message: str) -> Suspicion:
        return Suspicion("over-budget", "hold", message, [Quote(str(path), 1, path.name)])

    for part in reading.parts:
        lines = blanked(part.written, part.path).strip().split("\n") if part.path else []
        if part.path and part.status == "truncated":
            yield over(part.path, f"not all of it arrives: {part.reason}")
        elif part.path and part.cap and len(part.text) > _NEAR * part.cap:
            yield over(part.path, f"it is near its cap of {part.cap:,}")
        elif part.path and part.path.name == "SOUL.md" and len(lines) > _SOUL_LINES:
            yield over(
                part.path,
                f"it has {len(lines)} lines; past {_SOUL_LINES}, an identity holds rules that belong elsewhere",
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
                file.path, f"this day's log has {size:,} characters; distil it with `akm import`"
            )


def _secrets(reading: Reading) -> Iterator[Suspicion]:
    for part in reading.parts:
        for secret in find_secrets(part.written):
            line = line_at(part.written, secret.start)
            quote = Quote(str(part.path), line, mask(part.written).split("\n")[line - 1][:300])
            yield Suspicion("secret", "hold", f"{secret.kind}; remove it and rotate it", [quote])


def _is_one_sentence(statement: Statement) -> bool:
    return not re.search(r"[.!?] +\S", statement.text)


def _are_short(*statements: Statement) -> bool:
    return all(len(statement.text) <= 100 for statement in statements)
