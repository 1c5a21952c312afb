"""Reading whatever an editor saves, and writing it back the same way."""

import codecs
import re
import unicodedata
from dataclasses import dataclass

from akm.errors import RefusedError

MAX_BYTES = 10 * 1024 * 1024

_BOMS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


@dataclass(frozen=True)
class Decoded:
    """A file's characters as they are (`raw`), and how they were stored."""

    raw: str = ""
    encoding: str = "utf-8"
    bom: bytes = b""

    @property
    def text(self) -> str:
        return with_lf(self.raw)

    @property
    def newline(self) -> str:
        """The line end that most lines have."""
        crlf = self.raw.count("\r\n")
        counts = {"\n": self.raw.count("\n") - crlf, "\r\n": crlf}
        counts["\r"] = self.raw.count("\r") - crlf
        return max(counts, key=counts.__getitem__)

    def encode_raw(self, raw: str) -> bytes:
        """Raises UnicodeEncodeError where a legacy encoding lacks one of the characters."""
        errors = "surrogatepass" if self.encoding.startswith("utf-16") else "surrogateescape"
        return self.bom + raw.encode(self.encoding, errors)

    def encode(self, text: str) -> bytes:
        """The bytes for an edited `text`. Lines that stay keep their own line ends."""
        if "\r" not in self.raw:
            return self.encode_raw(text)
        newline = self.newline
        ends: dict[str, list[str]] = {}
        for line in reversed(_LINE.findall(self.raw)):
            content = line.rstrip("\r\n")
            ends.setdefault(content, []).append(line[len(content) :] or newline)
        *lines, last = text.split("\n")
        ended = (line + (ends[line].pop() if ends.get(line) else newline) for line in lines)
        return self.encode_raw("".join(ended) + last)


def decode(data: bytes, name: str = "the input") -> Decoded:
    """Decode so that encoding again gives the same bytes. Binary data is refused by `name`."""
    bom, encoding = next(((b, e) for b, e in _BOMS if data.startswith(b)), (b"", ""))
    body = data[len(bom) :]
    if not encoding and b"\0" in body:
        encoding = _utf16_without_bom(body)
    try:
        raw = body.decode(encoding or "utf-8")
    except UnicodeDecodeError:
        encoding = "utf-8" if encoding else _legacy_encoding(body)
        raw = body.decode(encoding, "surrogateescape")
    if "\0" in raw:
        raise RefusedError("binary", f"{name} is binary data, not text. Convert it to text first.")
    return Decoded(raw, encoding or "utf-8", bom)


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


def _utf16_without_bom(data: bytes) -> str:
    """Spaces and ASCII leave their zero bytes on one side; binary data has them on both."""
    even, odd = data[0::2].count(0), data[1::2].count(0)
    if len(data) % 2 or max(even, odd) < max(2, len(data) // 20, 8 * min(even, odd)):
        return ""
    return "utf-16-le" if odd > even else "utf-16-be"


def _legacy_encoding(data: bytes) -> str:
    """The best guess for bytes that are not clean UTF-8."""
    lenient = data.decode("utf-8", "replace")
    stray = lenient.count("\ufffd")
    if len(lenient) - len(lenient.encode("ascii", "ignore")) > 3 * stray:
        return "utf-8"  # damaged in a few places
    if _is_korean(data):
        return "cp949"
    if not re.search(rb"[\x80-\xff]{3}", data) and _round_trips(data, "cp1252"):
        return "cp1252"  # lone accents and curly quotes

    from charset_normalizer import from_bytes

    guess = from_bytes(data, cp_isolation=["cp932", "gb18030", "big5", "cp1251", "cp1252"]).best()
    return guess.encoding if guess and _round_trips(data, guess.encoding) else "utf-8"


def _is_korean(data: bytes) -> bool:
    """Most byte pairs are valid CP949, but only Korean text keeps to the common syllables."""
    if not _round_trips(data, "cp949"):
        return False
    pairs = re.findall(rb"[\x81-\xfe].", data, re.DOTALL)
    common = sum((0xB0 <= a <= 0xC8 or 0xA1 <= a <= 0xA4) and b >= 0xA1 for a, b in pairs)
    return common >= 0.85 * len(pairs)


def _round_trips(data: bytes, encoding: str) -> bool:
    try:
        return data.decode(encoding).encode(encoding) == data
    except UnicodeError:
        return False
