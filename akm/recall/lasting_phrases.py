"""Finding, in what a person typed, the sentences that should hold in later sessions too.

Most such sentences have no phrase like "from now on". So each pattern is a form of speech: a ban, a
house rule, a taste, a complaint of repetition. A question, a quotation or a "for now" is none.
"""

import re

_ENDS = 1000  # of a long prompt: people write before and after what they paste
_LONGEST = 300
_SPECIFICATION = 12  # sentences
_OPENING = 3  # the sentences of a specification that may still be about how to work
_SHORTEST_ALONE = 25  # bytes
_NOT_THEIRS = (
    r"(?s)```.*?(?:```|\Z)|<([\w-]{1,40})[^>]{0,200}>.*?</\1>|\"[^\"\n]{12,300}\"|\n[ \t]*>[^\n]*"
)
_OPENS = r"(?:^|[,:;] |\b(?:and|but|also|please|pls|plz|btw|so|just) )"

_HABITS = "(?:use|add|write|create|commit|push|run|put|hard.?code|include|guess|assume|ask|edit|touch|delete|leave)"

_EXPLICIT = 2  # the first forms, which hold also in a specification
_FORMS = (  # each in English, and then in Korean
    # It names the future, or asks to be kept.
    r"\b(?:from now on|from here on(?! down)|(?<!that )(?:going|moving) forward(?! a)"
    r"|^in (?:the )?future|you\b.* in the future|future (?:work|sessions?)|later sessions?"
    r"|next time(?! (?:the|it|i)\b)|as a rule|new rule|permanently"
    r"|under no circumstances|(?:whenever|every time|any ?time) (?:you|we)"
    r"|(?<!to )reme?m?ber(?: that| to| this| it|:|,| we| i| you| the)|keep in mind(?! that there)"
    r"|(?:add|create|make|record|save|update)\b.{0,25}\b(?:a|the|this|global|cursor) (?:rule|preference)\b"
    r"|(?:each|every|all) (?:of )?(?:your )?(?:responses?|repl(?:y|ies)|answers?|commits?)\b"
    r"|make a note|write (?:it|this|that) (?:down|somewhere)"
    r"|(?:to|in) (?:your (?:memory|rules?)|(?:claude|agents)\.md)|don'?t forget (?:that|for|we|you))",
    r"(?<![\w맨])(?<!맨 )앞으[로론러](?! 가기| 몇| \S+[되하]는)|[다담]음?부[터턴](?! 보지)|이제부[터턴](?!.*시작)"
    r"|향후|이후 \S+부터|다음 세션|기억해(?:[둬두라 .,!]|줘|$)|잊지 ?마|명심"
    r"|(?:규칙|룰|rule|메모리|\.md)\S{0,4} ?(?:하나 )?(?:더 )?(?:추가|적어|저장|기록)|두 번 다시|어떤 경우에도",
    # It complains of having to say it again.
    r"\b(?:how many times|for the \w+ time|(?:already told|keep telling) you"
    r"|i (?:told you|said) (?:\w+ )?(?:not to|to|too|before)"
    r"|you (?:keep (?!getting)\w+ing|always \w+)|^again with"
    r"|why did ?n'?t you|who told you|i (?:never|did ?n'?t) (?:ask|tell|told|asked) you)\b",
    r"몇 ?번을? 말|(?:말했|[^이]라고 했|랬)잖|말라(?:고|니까)|자꾸 .*(?:는데|하네|하지)|왜 또 \S+|또 \S+ [썼했넣]"
    r"|안 ?[했시][는켰].* 왜",
    # It bans something, or demands it always.
    rf"{_OPENS}(?:always|alwasy|never|nevr|don'?t ever|stop|quit) (?!(?:mind|show"
    r"|the|a|it|is|on|in|at|when|\w+(?:ed|s))\b)\w"
    rf"|{_OPENS}(?:do not|don'?t) (?:{_HABITS}\b(?! (?:it|that|this|any)\b)|.*\b(?:again|unless|without)\b)"
    r"|\b(?:you|we) (?:(?:should|must|need to|have to) (?:always|never)|should ?n[o']?t|can'?t .* ever)\b"
    r"|\byou (?:need to|have to|must|should) .*\b(?:make sure|before|after|first)\b"
    r"|\b(?:we|i) (?:always|never) (?:use|want|write|do)\b|\bshould (?:only be|be (?:just|only)) one\b"
    r"|\b(?:no more|(?<!can't )(?<!cant )\buse \S+ any ?more|is banned|off limits|nobody \w+s)\b",
    r"(?:항[상샹]|언제나|무조건|절대(?!경로)로?|반드시|때마다) .*(?:[해줘써마라야것]|세요|말고|금지)\W*$"
    r"|(?:[^경]쓰|사용하|넣|붙이|달|만들|지우|삭제하|커밋하|푸시하|실행하|묻|건드리|건들)지 ?(?:마|말|않고)"
    r"|금지(?!어)|멋대로|마음대로|맘대로|ㄴㄴ"
    r"|(?<!있)[았었했]으면 (?!좋).*[해줘]$",
    # It states how things are done here.
    r"\b(?:we|our team) (?:(?:don'?t|do not|doesn'?t|never) (?:use|do|allow|write|want)|are not using|will use)\b"
    rf"|{_OPENS}(?:we|our team) (?:only )?(?:use|prefer)\b|\b(?:to use only|to only use)\b"
    r"|\b(?:not how we|our (?:convention|standard|style|policy)|throughout (?:of )?th(?:is|e)"
    r"|across (?:this|the whole)|this whole (?:codebase|repo|project))\b"
    r"|\b(?:is|are|use|only)\b.*\bin this (?:repo|codebase|project)\b|\bon this machine\b"
    r"|^(?:use )?[\w.-]+,? (?:not|never|instead of) [\w.-]+$|^(?:please |no,? )?use [\w.-]+,? (?:not|instead of)\b"
    r"|\b(?:belongs?|go(?:es)?) in \S*/|\bby default (?:open|use|write)",
    r"(?:우리|저희)(?:는| 팀| 방식| 스타일| 회사| 서버).*(?:써|쓴다|씀|해|한다|[이거]야)$"
    r"|(?:이|우리) ?(?:프로젝트|레포|저장소|서비스)[는은].*(?:써|쓴다|씀|기준|야)"
    r"|통일(?:$|돼|할 것|이야)|[안못] ?(?:써|씀)(?![져도])|만 (?:써|씀|쓴다|사용할)|기본이야|당연히 .*야지"
    r"|[a-z].{0,8}(?:대신에?|말고) [a-z].*(?:사용|써|라고|네이밍|명령)",
    # It states a taste, a fact about the person, or what they do themselves.
    r"\bi (?:really )?(?:prefer (?!the|this|that|prev)|hate|can'?t stand"
    r"|don'?t (?:like|want) (?:when|you to|to have))|\bwhen i (?:ask|say)\b"
    r"|\bi(?:'?m| am) (?:(?:on|using) (?:a )?(?:windows|mac|linux|ubuntu|wsl|powershell)"
    r"|(?:still |just )?learning|new to|a (?:beginner|novice)|not (?:a \w+er|familiar|technical))"
    r"|\bi(?:'?m| am) (?:(?:most|more|not) (?:comfortable|experienced)|an? (?:solo\w*|designer|student|non-\w+))\b"
    r"|\b(?:ask|tell|check with) me (?:first|before)\b|\bdon'?t just (?:tell|say|describe)\b|, always$"
    r"|\b(?:do|run|apply|make|fix|test)\b.{0,20}\byourself\b|\bis the (?:\w+ )?source of truth\b"
    r"|\bmy (?:e?-?mail|name|os|username|shell) is\b"
    r"|\b(?:i'?ll|i will|let me) (?:run|do|handle|test|commit|push|start|deploy)\b.*"
    r"\b(?:myself|manually|in (?:an?|my) (?:own|external|separate))\b",
    r"(?:는|은) ?[거건] .{0,8}(?:싫|극혐|별로)|[게걸] ?.{0,4}(?:편[해할]|선호)"
    r"|하나씩만|^(?:한글|한국어)로\W*(?:말|답|대답|$)"
    r"|^(?:아니 )?(?:나|난|나는|저는) (?:윈도우|맥|비개발자|초보)|(?:나는|난|저는) .*(?:잘 ?몰라|처음이|초보)"
    r"|(?:나|내가|저|제가|난)\S{0,2} \S*(?:비개발자|기획자|디자이너|초보|비전공)|[네니너]가 직접"
    r"|전에 .{0,10}(?:승인|허락|물어|확인 ?받)|(?:쓰|사용하|안 ?하)기로 [했하]"
    r"|안 ?해 ?봐서|한국 ?사람|[내제]가 직접 .*(?:할|께|게)|항상 .*(?:있었?어|중이야)",
)
_EXCEPTION = (
    r"(?:unless|except|only (?:if|when)|but (?:not|only|if)|otherwise)\b|다만|단,|예외|대신 "
)
_ONLY_NOW = (
    r"\b(?:for now|yet|this (?:time|one|run|once)|right now|at this stage|until|till|while i|today)\b"
    r"|일단|아직|이번[엔에 ]|잠깐|지금은|우선|오늘은|때까지"
)
_ASKS = (
    r"^(?:why (?:is|does|do|are)|how (?:do|can|to)|what|should|is|are there|does|do you"
    r"|(?:can|could) (?:i|we))\b|(?:[까나가]요?|거야|어때)\?$|(?:[되가]게|도록) (?:해|만들어) ?줘"
)


def correction_in(prompt: str) -> str:
    """Returns the sentences of a prompt that should hold in later sessions too, or else nothing."""
    pieces = _pieces_of(prompt)
    sentences = [piece.lstrip(" \t-*") for piece in pieces]
    is_specification = len(sentences) > _SPECIFICATION
    kept = set()
    for number, sentence in enumerate(sentences):
        form = _form_of(sentence)
        if form is None:
            continue
        # The bans in a long specification are that task's own.
        if form < _EXPLICIT or not is_specification or number < _OPENING:
            kept.update(_with_what_belongs(number, pieces))
    # Only what follows another kept piece keeps its bullet.
    parts = [pieces[n] if n - 1 in kept else sentences[n] for n in sorted(kept)]
    said = " ".join(parts).replace("\xa0", " ")
    if len(said) > _ENDS:
        return f"{said[:_ENDS]}…"
    return said


def _pieces_of(prompt: str) -> list[str]:
    """Splits the two ends of a prompt into sentences and lines, without the code and quotes in them."""
    if len(prompt) > 2 * _ENDS:
        prompt = f"{prompt[:_ENDS]}\n{prompt[-_ENDS:]}"
    own_words = re.sub(_NOT_THEIRS, _disarmed, prompt)
    pieces = re.split(r"(?<=[^\d][.!?])[ \t]+|\n", own_words)
    return [piece.strip() for piece in pieces if any(map(str.isalpha, piece))]


def _disarmed(found: re.Match[str]) -> str:
    """Drops pasted text. A quotation stays, with spaces that no pattern matches."""
    if found[0].startswith('"'):
        return found[0].replace(" ", "\xa0")
    return "\n"


def _with_what_belongs(number: int, pieces: list[str]) -> list[int]:
    """Lists the numbers of a rule's pieces: itself, its list and its exceptions.

    A very short one, such as "Never again.", also takes the sentences beside it.
    """
    opens_a_list = pieces[number].endswith(":")
    numbers = [number]
    for following in range(number + 1, len(pieces)):
        is_announced = pieces[following - 1].endswith(":")
        is_exception = re.match(_EXCEPTION, pieces[following].lower())
        is_listed = opens_a_list and re.match(r"[-*•] |\d+[.)]", pieces[following])
        if not (is_announced or is_exception or is_listed):
            break
        numbers.append(following)
    if len(pieces[number].encode()) < _SHORTEST_ALONE:
        beside = [n for n in (number - 1, number + 1) if 0 <= n < len(pieces)]
        numbers += [n for n in beside if len(pieces[n]) < _LONGEST]
    return numbers


def _form_of(sentence: str) -> int | None:
    """Returns the number of the form of speech that makes a sentence last, or None if it has none."""
    said = sentence.lower().replace("’", "'").rstrip(".!")
    if len(said) > _LONGEST:
        return None
    # Compiling the patterns of the other language would cost a prompt more than all else here.
    patterns = _FORMS[0::2]
    if any("가" <= letter <= "힣" for letter in said):
        patterns = _FORMS[1::2]
    form = next((n for n, pattern in enumerate(patterns) if re.search(pattern, said)), None)
    if form is None or re.search(_ASKS, said):
        return None
    names_the_future = form == 0
    if not names_the_future and re.search(_ONLY_NOW, said):
        return None
    return form
