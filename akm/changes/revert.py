"""Taking an edit out of a file that has been edited again since."""

from akm.changes.blob import digest
from akm.changes.patch import Patch
from akm.errors import AkmError
from akm.text.decoding import Decoded, decode, with_lf
from akm.text.diff3 import ConflictError
from akm.text.frontmatter import body_offset


def versions(patch: Patch, current: Decoded, *, is_list: bool) -> tuple[str, str]:
    """Returns the text before an edit and after it, as far as a merge with `current` needs them."""
    old, new = patch.excerpts()
    is_whole_file = digest(new) == patch.after
    try:
        if is_whole_file:
            return decode(old).text, decode(new).text
        before = _text_of_excerpt(old, current)
        after = _text_of_excerpt(new, current)
    except AkmError:
        raise ConflictError("it has been saved in another encoding") from None
    text = current.text
    if patch.context is None:  # a record of format 1
        start = _only_place_of(after, text)
        if start is not None:
            return text[:start] + before + text[start + len(after) :], text
        if not is_list:
            raise ConflictError("an earlier akm kept too little of it to tell where the change was")
    if patch.starts_at_top:
        return before, after
    header = text[: body_offset(text)]
    return header + before, header + after


def _text_of_excerpt(excerpt: bytes, file: Decoded) -> str:
    """Decodes a piece of a file in that file's encoding, with LF line ends."""
    return with_lf(decode(excerpt.removeprefix(file.bom), encoding=file.encoding).raw)


def _only_place_of(lines: str, text: str) -> int | None:
    """Finds where some lines start in a text. Returns None unless they stand there exactly once."""
    padded = f"\n{text}"  # so that the first line follows a newline, as the others do
    if not lines or padded.count(f"\n{lines}") != 1:
        return None
    return padded.index(f"\n{lines}")
