"""Reading whatever an editor saves, and writing it back the same way."""

import codecs
import re
import unicodedata
from contextlib import suppress
from typing import NamedTuple

from akm.errors import RefusedError

MAX_BYTES = 10 * 1024 * 1024

UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# Windows's code pages, with a weight for those that akm's users meet most: a short text fits several.
CODE_PAGES = {"cp949": 2.0, "cp1252": 1.2, "cp1251": 0.3} | dict.fromkeys(
    ("cp1250", "cp1254", "cp932", "gb18030", "big5hkscs"), 1.0
)

# Python's codecs of these names would write a mark of their own choice, so akm keeps the file's.
_MARKED = {
    "utf-8-sig": {codecs.BOM_UTF8: "utf-8"},
    "utf-16": {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"},
    "utf-32": {codecs.BOM_UTF32_LE: "utf-32-le", codecs.BOM_UTF32_BE: "utf-32-be"},
}
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


class Decoded(NamedTuple):
    """A file's characters as they are (`raw`), and how they were stored."""

    raw: str = ""
    encoding: str = "utf-8"
    bom: bytes = b""

    @property
    def text(self) -> str:
        return with_lf(self.raw)

    @property
    def doubt(self) -> str | None:
        """A warning where the encoding is one of the unlikely code pages."""
        if CODE_PAGES.get(self.encoding, 2) > 1:
            return None
        return f"it is not UTF-8, and was read as {self.encoding}; if that garbles it, save it as UTF-8"

    @property
    def newline(self) -> str:
        """The line end that most lines have."""
        crlf = self.raw.count("\r\n")
        counts = {"\n": self.raw.count("\n") - crlf, "\r\n": crlf}
        counts["\r"] = self.raw.count("\r") - crlf
        return max(counts, key=counts.__getitem__)

    def encode(self, raw: str) -> bytes:
        """Raises UnicodeEncodeError where a legacy encoding lacks one of the characters."""
        return self.bom + raw.encode(self.encoding, _errors(self.encoding))

    def with_own_line_ends(self, text: str) -> str:
        """The raw form of an edited `text`. Lines that stay keep the line ends that they have."""
        if "\r" not in self.raw:
            return text
        newline = self.newline
        ends: dict[str, list[str]] = {}
        for line in reversed(_LINE.findall(self.raw)):
            content = line.rstrip("\r\n")
            ends.setdefault(content, []).append(line[len(content) :] or newline)
        *lines, last = text.split("\n")
        ended = (line + (ends[line].pop() if ends.get(line) else newline) for line in lines)
        return "".join(ended) + last


def encoding_of(data: bytes) -> str:
    """Ask chardet. Where it names no encoding, as for plain ASCII, that is UTF-8."""
    import chardet  # a tenth of a second at first use, which is why a vault keeps the answers

    # Lines of ASCII fit every code page, and an English header would drown a few Korean words.
    lines = [data] if b"\0" in data else [line for line in data.split(b"\n") if not line.isascii()]
    answers = chardet.detect_all(
        b"\n".join(lines),
        ignore_threshold=True,
        max_bytes=len(data) + 1,
        include_encodings=(*UNICODE, *CODE_PAGES),
        no_match_encoding="utf-8",
        compat_names=False,
    )
    best = max(answers, key=lambda a: a["confidence"] * CODE_PAGES.get(a["encoding"] or "", 1))
    return best["encoding"] or "utf-8"


def decode(data: bytes, name: str = "the input", encoding: str | None = None) -> Decoded:
    """Decode so that encoding again gives the same bytes. Binary data is refused by `name`."""
    if not data:
        return Decoded()
    encoding = encoding or encoding_of(data)
    marks = _MARKED.get(encoding, {})
    bom = next(filter(data.startswith, marks), b"")
    codec = marks.get(bom, encoding)
    with suppress(UnicodeError):
        file = Decoded(data[len(bom) :].decode(codec, _errors(codec)), codec, bom)
        if "\0" not in file.raw and (codec == "utf-8" or file.encode(file.raw) == data):
            return file
    raise RefusedError("binary", f"{name} is binary data, not text. Save it as UTF-8 text first.")


def lines_with_ends(raw: str) -> list[str]:
    return _LINE.findall(raw)


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def printable(text: str) -> str:
    """Text with the replacement character where a byte could not be decoded."""
    return text if text.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)


def fold(text: str) -> str:
    """The form in which names are compared: without case, and in one Unicode form."""
    return text.lower() if text.isascii() else unicodedata.normalize("NFC", text).casefold()


def _errors(codec: str) -> str:
    """The handler under which a damaged byte survives the way there and back."""
    return "surrogatepass" if codec.startswith(("utf-16", "utf-32")) else "surrogateescape"
