"""Words that answer the routing questions, in English and Korean. The names are shown to users."""


def _any(english: str, korean: str) -> str:
    """Builds a pattern that matches the English as whole words, or the Korean anywhere."""
    return rf"\b(?:{english})\b|{korean}"


_ORDER = r"(?:^|[.:] )[ \t]*(?:[-*] |\d+[.)] )?\**"

SIGNALS = {
    # Did something go wrong?
    "something went wrong": _any(
        r"failed|broke|crashed|outage|incident|regression|mistakes?|wrong(?:ly)?|accidentally|forgot"
        r"|silently|timed out|hung|lost|missed|didn't|wasn't|couldn't|did not|was not",
        "실패했|실패함|장애|사고|실수|잘못|누락|깨졌|깨짐|터졌|발생했|발생함|않았|못했|못함|놓쳤|안 됨|죽었",
    ),
    "a cause and a lesson": _any(
        r"root cause|cause|caused|symptoms?|lessons?|fix|prevention|turned out|next time|post-?mortem"
        r"|impact|workaround|went (?:well|wrong)|problem",
        "원인|증상|교훈|재발|해결|회고|알고 보니|다음부터|앞으로는|때문이었|영향|조치|문제",
    ),
    "a quality bar": _any(
        r"rubric|criteria|scores?|pass(?:es|ed)?|verdict|audit(?:ed)?|findings?|severity|grade",
        "기준|평가|점수|판정|점검 결과|합격|통과|심각도|채점",
    ),
    # Are there steps?
    "one thing after another": _any(
        r"steps?|then|first|next|finally|afterwards|once|repeat|checklist|how to|prerequisites?",
        r"단계|순서|절차|먼저|다음으로|그다음|마지막으로|[한은된] [뒤후]|방법|체크리스트|→",
    ),
    "orders to do things": _ORDER
    + r"(?:run|open|create|check|verify|click|go|install|add|update|set|read|copy|select|confirm"
    r"|push|merge|send|wait|review|identify|generate|write|make|start|stop)\b"
    r"|(?:실행|확인|클릭|입력|생성|선택|작성|설치|이동)(?:한다|합니다|하세요|하기|\.?$)",
    # Is it true only here?
    "speaks of one project or team": _any(
        r"(?:this|our|the) (?:project|repo|repository|codebase|team|app|company|service|monorepo)"
        r"|we use|our|lives? in|located|owned by|tech stack|architecture|overview|conventions?"
        r"|directory|structure",
        "우리|이 프로젝트|본 프로젝트|이 저장소|이 레포|사내|팀은|팀의|기술 스택|구조|개요|컨벤션|담당|디렉[터토]리",
    ),
    "speaks of the user": _any(
        r"(?:the )?user(?:'s)? (?:is|has|likes|prefers|wants|works|lives)|prefers?|i like|i'm|my",
        "사용자는|사용자가|사용자의|선호|좋아|싫어|나는|저는|님은",
    ),
    # Is it a standing rule?
    "a standing rule": _any(
        r"always|never|must|do not|don't|avoid|unless|only|without asking|before",
        "항상|절대|반드시|금지|말 것|할 것|않는다|마라|마세요|무조건|우선|전에",
    ),
    "speaks to the agent": _any(
        r"the user|ask|respond|reply|answer|assume|guess|claim|approval|permission|yourself|be concise",
        "사용자에게|묻|물어|답변|응답은|대답|추측|승인|허락|존댓말|반말|보고",
    ),
    # Whose voice is it?
    "a publisher's voice": _any(
        r"we(?:'re| are) (?:\w+ )?(?:to|announcing)|announc\w+|we(?:'ve|'ll| have| will| hope| plan"
        r"| want| recommend| encourage| believe)|thanks?|community|contributors|feedback|please"
        r"|(?:is|are) now|this (?:release|post|year)|stay tuned|said|according to|cve",
        "발표|소개합|기쁩|기쁘게|감사|여러분|커뮤니티|바랍니다|드립니다|예정입니다|되었습니다|저희|밝혔|따르면|출시|릴리스|기자",
    ),
    "addresses the reader": _any("you|your|you'll|you're", "수 있습니다|보세요|주세요"),
    "a learner's voice": _any(
        r"til|i (?:\w+ )?(?:wanted|found|learned|needed|figured|used|tried|was|had|can|ran)|i've"
        r"|here's|turns out|trick|recipe|for example|e\.g|let's",
        "알게 되|배웠|정리|예를 들|예시|살펴보|알아보|해보자|생각하면",
    ),
    # Is it true for anyone?
    "explains how things are": _any(
        r"is an?|are|means|refers to|allows|lets|whereas|unlike|vs|differences?|typically|usually"
        r"|by default|can be|trade-?offs?|returns|in general",
        r"이란|란\?|의미|말한다|뜻|방식|차이|특징|장점|단점|반면|일반적으로|수 있다|개념|즉,|것이다|된다",
    ),
    # Is it a record of work?
    "reports work done": _ORDER
    + r"(?:added|fixed|updated|removed|created|implemented|merged|shipped|migrated|changed|moved"
    r"|completed|finished|refactored|deployed|wrote|ran|sent)\b"
    r"|완료|추가함|수정함|[했였]음|했다|(?:추가|수정|변경|구현|제거|개선|반영)\.?$",
    "a decision": _any(
        r"decid\w+|decisions?|we will|chose|chosen|accepted|rejected|adr|consequences|considered"
        r"|alternatives?|options?|agreed|proposed",
        "결정|기로 |채택|대안|합의|선택했|검토했|기각",
    ),
    "where work stands": _any(
        r"next steps?|todo|in progress|status|remaining|blocked|pending|handoff|session|today"
        r"|current(?:ly)?|so far|not yet|unreleased",
        "진행 중|진행 상황|남은|다음 작업|할 일|인수인계|세션|오늘|현재|아직|대기|예정",
    ),
    "an empty form": _any(
        r"describe|insert|placeholder|template|goes here|table of contents|back to|your \w+ here|n/a",
        "작성하세요|적어 ?주|입력하세요|여기에|목차|양식|템플릿|돌아가기|기입",
    ),
}
