"""The words that may label a secret, and the search for them."""

from collections.abc import Iterable, Iterator

from akm.secrets import languages
from akm.secrets.cards import CODE_WORDS
from akm.secrets.word_search import WordSearch

# The text is searched for these as plain words, which is many times faster than a pattern.
PASSWORD_WORDS = (
    "pass",
    "pw",
    "psk",
    "pin",
    "비밀",
    "비번",
    "암호",
    "패스워드",
    "핀",
    *languages.LABELS,
)
LOCK_WORDS = ("door", "gate", "alarm", "lock", "safe", "도어락", "현관", "금고", "사물함")
KEY_WORDS = (
    "key",
    "secret",
    "token",
    "credential",
    "_auth",
    "sig=",
    "키",
    "토큰",
    "시크릿",
    "密钥",
    "令牌",
)
LOGIN_WORDS = (
    "login",
    "account",
    "cred",
    "pw",
    "passw",
    "admin",
    "계정",
    "로그인",
    "비번",
    "비밀번호",
    "관리자",
)
RECOVERY_WORDS = (
    "12 words",
    "24 words",
    "recovery ",
    "backup code",
    "seed",
    "mnemonic",
    "복구",
    "백업 ",
    "니모닉",
    "시드",
)
_LABEL_WORDS = WordSearch(
    PASSWORD_WORDS + LOCK_WORDS + KEY_WORDS + LOGIN_WORDS + RECOVERY_WORDS + CODE_WORDS
)

# Where one of `PASSWORD_WORDS` stands, this says whether it is a whole label.
PASSWORD_LABEL = (
    r"(?:pass(?:word|wd|phrase|code)|(?:(?<![a-z])|(?<=db|pg)|(?<=ssh|key)|(?<=store)|(?<=require))"
    r"(?:pass|pwd?|psk|pin(?: code| number| ?번호| ?코드)?))(?![a-z])"
    rf"|비밀 ?번호|비번|암호 ?문구|암호(?!화)|패스워드|핀 ?번호|{languages.LABEL}"
)
# After one of these, a key or a token is no secret.
PUBLIC = (
    r"(?:public|pub|publishable|primary|foreign|cache|idempotency|partition|sort|ssh|gpg|host|site"
    r"|object|s3|row|page|next|continuation|csrf|issue|project|anon|file|공개|캐시|멱등|기본|외래)[ _-]?"
)


class LabelledText:
    """A text, the same in lower case, and the label words that it may have."""

    def __init__(self, text: str, lower: str, words: set[str]) -> None:
        self.text = text
        self.lower = lower
        self.words = words

    @classmethod
    def of(cls, text: str) -> "LabelledText":
        """Looks for every label word once. Few are found, and all later steps look only for those."""
        lower = _lowered(text)
        return cls(text, lower, _LABEL_WORDS.words_in(lower))

    def part(self, start: int, end: int) -> "LabelledText":
        """Returns the text from `start` to `end`, without searching it again."""
        return LabelledText(self.text[start:end], self.lower[start:end], self.words)

    def places(self, words: Iterable[str]) -> Iterator[tuple[int, int]]:
        """Finds the start and the end of each occurrence of these label words."""
        for word in filter(self.words.__contains__, words):
            start = self.lower.find(word)
            while start >= 0:
                yield start, start + len(word)
                start = self.lower.find(word, start + 1)


def _lowered(text: str) -> str:
    """Returns the text in lower case, with each character in its place."""
    lower = text.lower()
    if len(lower) != len(text):  # a few letters grow when lowered
        lower = "".join(character.lower()[0] for character in text)
    return lower
