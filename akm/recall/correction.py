"""Finding, in what a person typed, the sentences that should hold in later sessions too.

Most such sentences have no phrase like "from now on". So each pattern is a form of speech: a ban, a
house rule, a taste, a complaint of repetition. A question, a quotation or a "for now" is none.
"""

import re

_ENDS = 1000  # of a long prompt: people write before and after what they paste
_LONGEST = 300
_NOT_THEIRS = (
    r"(?s)```.*?(?:```|\Z)|<([\w-]{1,40})[^>]{0,200}>.*?</\1>|\"[^\"\n]{12,300}\"|\n[ \t]*>[^\n]*"
)
_OPENS = r"(?:^|[,:;] |\b(?:and|but|also|please|pls|plz|btw|so|just) )"

_FORMS = (  # each in English, and then in Korean
    # It names the future, or asks to be kept.
    r"\b(?:from now on|from here on(?! down)|(?:going|moving) forward(?! a)"
    r"|^in (?:the )?future|you\b.* in the future|future (?:work|sessions?)|later sessions?"
    r"|next time(?! (?:the|it|i)\b)|as a rule|new rule|permanently"
    r"|under no circumstances|(?:whenever|every time|any ?time) (?:you|we)"
    r"|reme?m?ber(?: that| to| this| it|:|,| we| i| you| the)|keep in mind(?! that there)"
    r"|make a note|write (?:it|this|that) (?:down|somewhere)"
    r"|(?:to|in) (?:your )?(?:memory|rules?|(?:claude|agents)\.md)(?! leak)|don'?t forget (?:that|for|we))",
    r"(?<!맨 )앞으[로론러](?! 가기| 몇)|[다담]음?부[터턴](?! 보지)|이제부[터턴](?!.*시작)|향후|이후 \S+부터"
    r"|다음 세션|기억해(?:[둬두라 .,!]|줘|$)|잊지 ?마|명심"
    r"|(?:규칙|룰|rule|메모리|\.md)\S{0,4} ?(?:추가|적어|저장|기록)|두 번 다시|어떤 경우에도|때마다 .*(?:해|줘)",
    # It complains of having to say it again.
    r"\b(?:how many times|for the \w+ time|(?:already told|keep telling) you"
    r"|i (?:told you|said) (?:\w+ )?(?:not to|to|too|before)"
    r"|you (?:keep (?!getting)\w+ing|always \w+)|^again with)\b",
    r"몇 ?번을? 말|(?:했|말했|랬)잖|말라(?:고|니까)|자꾸 .*(?:는데|하네|하지)|왜 또 \S+|또 \S+ [썼했넣]",
    # It bans something, or demands it always.
    rf"{_OPENS}(?:always|alwasy|never|nevr|don'?t ever|stop|quit) (?!(?:mind|show"
    rf"|the|a|it|is|on|in|at|when|vscode|\w+(?:ed|s))\b)\w"
    rf"|{_OPENS}(?:do not|don'?t) (?!(?:worry|know|see|think|understand|have"
    rf"|get|need|show|allow|touch any|stop|like|want|forget|\w+ (?:it|that|this))\b)\w"
    r"|\b(?:you|we) (?:should|must|need to|have to) (?:always|never)\b"
    r"|\b(?:we|i) (?:always|never) (?:use|want|write|do)\b"
    r"|\b(?:no more|(?<!can't )(?<!cant )\buse \S+ any ?more|is banned|off limits|nobody \w+s)\b",
    r"(?:항[상샹]|언제나|무조건|절대(?!경로)로?|반드시) .*(?:[해줘써마라야것]|세요|말고"
    r"|금지)\W*$|(?<!신경쓰)(?<!걱정하)지 ?(?:마|말아|말 것)|금지(?!어)|멋대로|마음대로|맘대로|ㄴㄴ",
    # It states how things are done here.
    r"\b(?:we|our team) (?:only )?(?:use|prefer|(?:don'?t|do not|doesn'?t"
    r"|never) (?:use|do|allow|write)|are not using)\b(?! to)"
    r"|\b(?:not how we|our (?:convention|standard|style|policy)|(?:throughout"
    r"|across) (?:this|the whole)|this whole (?:codebase|repo|project))\b"
    r"|\b(?:is|are|use|only)\b.*\bin this (?:repo|codebase|project)\b|\bon this machine\b"
    r"|^(?:use )?[\w.-]+,? (?:not|never|instead of) [\w.-]+$"
    r"|\b(?:belongs?|go(?:es)?) in \S*/|\bby default (?:open|use|write)",
    r"(?:우리|저희)(?:는| 팀| 방식| 스타일| 회사| 서버)|(?:이|우리) ?(?:프로젝트|레포|저장소|서비스)[는은 ].*(?:써|쓴다"
    r"|씀|기준|야)|정책상|통일(?:돼|할 것|이야)|[안못] ?(?:써|씀)(?!져)|만 (?:써|씀|쓴다)|기본이야",
    # It states a taste, or a fact about the person.
    r"\bi (?:really )?(?:prefer (?!the|this|that)|hate|can'?t stand|don'?t (?:like|want) (?:when"
    r"|you to))|\bwhen i (?:ask|say)\b|\bi'?m on (?:windows|mac|linux)",
    r"(?:는|은) ?거 .{0,8}(?:싫|극혐)|[게걸] .{0,4}(?:편해|선호)|^(?:아니 )?(?:나|난|나는) (?:윈도우|맥|비개발자|초보)",
)
_ONLY_NOW = (
    r"\b(?:for now|yet|this (?:time|one|run|once)|right now|at this stage|until|till|while i|today)\b"
    r"|일단|아직|이번[엔에 ]|잠깐|지금은|우선|오늘은|때까지"
)
_ASKS = (
    r"^(?:why (?:is|does|do|are)|how (?:do|can|to)|what|should|is|does"
    r"|can i)\b|(?:[까나가]요?|거야)\?$|(?:[되가]게|도록) (?:해|만들어) ?줘"
)


def correction_in(prompt: str) -> str:
    """Those sentences, in the person's own words. Empty if there is none."""
    text = prompt if len(prompt) <= 2 * _ENDS else f"{prompt[:_ENDS]}\n{prompt[-_ENDS:]}"
    text = re.sub(
        _NOT_THEIRS,
        lambda found: found[0].replace(" ", "\xa0") if found[0][0] == '"' else "\n",
        text,
    )
    sentences = [each.strip(" \t-*") for each in re.split(r"(?<=[.!?])[ \t]+|\n", text)]
    sentences = [each for each in sentences if any(map(str.isalpha, each))]
    found = [number for number, sentence in enumerate(sentences) if _is_lasting(sentence)]
    # "Remember this." and "Never again." lean on the sentences beside them.
    leaning = {n + step for n in found if len(sentences[n].encode()) < 25 for step in (-1, 1)}
    kept = (
        s for n, s in enumerate(sentences) if n in found or (n in leaning and len(s) < _LONGEST)
    )
    return " ".join(kept).replace("\xa0", " ")[: 2 * _LONGEST]


def _is_lasting(sentence: str) -> bool:
    said = sentence.lower().replace("’", "'").rstrip(".!")
    if len(said) > _LONGEST:
        return False
    # Compiling the patterns of the other language would cost a prompt more than all else here.
    forms = _FORMS[any("가" <= letter <= "힣" for letter in said) :: 2]
    form = next((number for number, pattern in enumerate(forms) if re.search(pattern, said)), None)
    return (
        form is not None
        and not re.search(_ASKS, said)
        and (form == 0 or not re.search(_ONLY_NOW, said))
    )
