"""The vocabulary of instructions, in English and Korean: synonyms, and choices that exclude each other.

Patterns are matched against lower-case text. An English one must match whole words.
"""

# Different words for one thing. The first spelling stands for all.
SYNONYMS = {
    "reply": r"answers?|repl(?:y|ies)|respon(?:d|ses?)|talk(?:ing)?|speak|chat(?:ting)?|address|explanations?"
    r"|답변|대답|응답|답[해은을하한]|말[해한하할]|말투|대화|설명",
    "ask": r"ask(?:s|ing)?|check with|confirm with|approvals?|permission|물어|묻|질문|승인|허락",
    "commit": r"commit(?:s|ting)?|커밋",
    "push": r"push(?:es|ing)?|푸[시쉬]",
    "test": r"test(?:s|ing)?|테스트",
    "pr": r"prs?|pull requests?|풀 ?리퀘스트",
    "comment": r"comments?|주석",
    "name": r"names?|naming|named|이름|(?<=[가-힣])명(?=[은을에 ])",
    "message": r"messages?|메시지|메세지",
    "delete": r"delet(?:e|ing)|remov(?:e|ing)|삭제|지우|지운|제거",
    "emoji": r"emojis?|emoticons?|이모지|이모티콘",
    "unclear": r"unclear|ambiguous|unsure|in doubt|모호|애매|불확실",
    "docs": r"docs|documentation|문서",
    "dependency": r"dependenc(?:y|ies)|deps|librar(?:y|ies)|의존성|라이브러리",
    "lint": r"lint(?:er|ing)?|린트|린터",
    "deploy": r"deploy(?:s|ing|ments?)?|배포",
    "semicolon": r"semicolons?|세미콜론",
    "javascript": r"js|자바스크립트",
    "typescript": r"ts|타입스크립트",
    "python": r"파이썬",
    "version": r"versions?|버전",
    "end": r"마지막|끝(?=[에의 ])",
    "whole": r"full|entire|전체|전부",
    "summary": r"summar(?:y|ies|i[sz]e)|recap|요약",
    "log": r"logs|logging|로그(?!인)|로깅",
    "mock": r"mock(?:s|ing|ed)?|모킹",
    "database": r"db|databases?|데이터베이스|디비",
}

# A choice: the words that only name its subject, and its values.
CHOICES: dict[str, tuple[str, dict[str, str]]] = {
    "speech level": (
        "reply|tone|style",
        {
            "formal": "formal(?:ly)?|professional|polite|존댓말|존대|경어|격식|합니다체|합쇼체|높임말",
            "casual": "casual(?:ly)?|informal|chatty|반말|편하게",
        },
    ),
    "language": (
        "only",
        {
            "English": "english|영어|영문",
            "Korean": "korean|한국어|한글",
            "Japanese": "japanese|일본어",
            "German": "german",
            "Spanish": "spanish",
            "French": "french",
        },
    ),
    "length": (
        "reply|배경|결론",
        {
            "short": "short|brief(?:ly)?|concise(?:ly)?|terse|짧|간결",
            "long": "long|detailed|thorough(?:ly)?|verbose|길게|길고|자세|상세",
        },
    ),
    "indentation": (r"indent\w*|들여쓰기", {"tabs": "tabs?|탭", "spaces": "spaces|스페이스|공백"}),
    "quotes": (
        "quotes?|strings?|문자열",
        {
            "single": "single[- ]quotes?|작은 ?따옴표|홑따옴표",
            "double": "double[- ]quotes?|큰 ?따옴표|쌍따옴표",
        },
    ),
    "case": (
        "name",
        {
            "camelCase": "camel ?case|카멜",
            "snake_case": "snake[_ ]case|스네이크",
            "kebab-case": "kebab[- ]case|케밥",
            "PascalCase": "pascal ?case|파스칼",
        },
    ),
    "time zone": (
        "times?|timestamps?|시간|시각",
        {"UTC": "utc", "local time": "local time|kst|현지 ?시간|한국 ?시간|로컬 ?시간"},
    ),
    "units": (
        "units?|단위",
        {"metric": "metric|celsius|미터법|섭씨", "imperial": "imperial|fahrenheit|화씨"},
    ),
    "integration": (
        r"branch\w*|브랜치|병합",
        {
            "rebase": r"rebas\w+|리베이스",
            "merge commits": "merge commits?|머지 ?커밋",
            "squash": r"squash\w*|스쿼시",
        },
    ),
    "base branch": (
        r"branch\w*|start|base|target|브랜치|분기|기준",
        {"main": "main|master", "develop": "develop|staging"},
    ),
    "spelling": (
        "spelling|english|철자",
        {"British": "british|uk|영국식", "American": "american|미국식"},
    ),
    "paths": (
        "paths?|경로",
        {"absolute": "absolute|절대 ?경로", "relative": "relative|상대 ?경로"},
    ),
    "date format": (
        "dates?|format|날짜|형식",
        {
            "year first": "yyyy.mm.dd|iso[- ]?8601",
            "day first": "dd.mm.yyyy",
            "month first": "mm.dd.yyyy",
        },
    ),
    "layout": (
        "lists?|format",
        {"bullets": "bullet(?:s| points)|불릿|글머리", "prose": "prose|paragraphs|줄글|문단"},
    ),
    "weekday": (
        "weekly|매주|요일",
        {
            day.title(): f"{day}s?|{korean}요일"
            for day, korean in zip(
                ("monday", "tuesday", "wednesday", "thursday", "friday"), "월화수목금", strict=True
            )
        },
    ),
    "exports": ("exports?", {"named": "name exports?", "default": "default exports?"}),
    "components": (
        "components?|컴포넌트",
        {
            "functions": "function(?:al)? components?|함수형",
            "classes": "class components?|클래스형?",
        },
    ),
}

# Tools that do one job, with the words that only name the job.
RIVALS = {
    r"install\w*|packages?|manag\w+|dependency|패키지|설치|매니저|관리": (
        "npm pnpm yarn bun",
        "pip poetry uv conda pipenv",
    ),
    "test|unit|runner|framework|단위": (
        "jest vitest mocha",
        "pytest unittest",
        "playwright cypress selenium",
    ),
    r"format\w*|lint|포[맷매]\w*": ("black yapf autopep8", "prettier biome", "flake8 pylint ruff"),
    r"styl\w+|css|스타일\w*": ("tailwind styled-components emotion sass scss",),
    "http|requests?|client|calls?|요청|호출": ("axios fetch ky",),
    "state|상태|관리": ("redux zustand jotai recoil mobx",),
    "database|orm|quer(?:y|ies)": (
        "postgres postgresql mysql sqlite mongodb",
        "prisma drizzle typeorm",
    ),
    "dates?|날짜": ("dayjs date-fns moment luxon",),
    r"search\w*|검색": ("grep rg",),
}

NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")

NEGATION = (
    r"never|no|not|don't|dont|doesn't|avoid|without|forbidden|prohibited|banned|stop|skip|omit|leave out|can't|cannot"
    r"|금지|없이|싫어|생략"
    r"|(?<=[가-힣])지[는도]? ?(?:않(?![은는] )|마|말)[가-힣]*|안 ?[된됨돼][가-힣]*|안 (?=[가-힣])"
)
CONDITION = (
    r"\b(?:when|if|unless|except|for|in|on|during|while)\b|때|경우|[으하이되]면 |에서는|에는"
)

# Words that any instruction has, and that say nothing of its subject.
FILLER = """
always must should please ever use using used keep make write written add include prefer want like
user need get every each all any run set follow go stay max maximum most least at sure thing here
project repo code new only enough just altogether automatically explicitly default enjoy up off
limit length store wrap give put ok fine do before after first exactly
항상 반드시 절대 무조건 꼭 사용 사용자 사용한다 쓴다 쓸 쓰 쓰지 쓰기 써
작성 작성한다 한다 할 것 해줘 주세요 해 기준
통일 따른다 최대 최대한 모든 매번 코드 프로젝트 선호 원함 먼저 실행 돌린다
하 붙 붙이 붙인다 붙일 단다 적는다 적기 넣는다 전 전에 후
번 개 자 칸 이내 이하 적극적으로 기본 기본은 유지 띄운다 그냥 바로 때 건 함 에 줄 둔다 붙여
"""

# What a rule of style may be limited to. Go has its capital, or it would be the verb.
FORMATS = {
    "go": r"(?<![A-Za-z])(?:Go(?![a-z]| (?:with|for|to)\b)|[Gg]olang)|고랭",
    **{
        names.partition("|")[0]: rf"(?i)(?<![a-z])(?:{names})(?![a-z]|스크립트)"
        for names in (
            "python|파이썬", "javascript|js|자바스크립트", "typescript|ts|타입스크립트", "java|자바", "rust|러스트",
            "ruby|루비", "kotlin|코틀린", "swift", "php", "sql", "html", "css", "yaml|yml", "json",
            "markdown|마크다운", "makefiles?", "shell|bash",
        )
    },
}  # fmt: skip
