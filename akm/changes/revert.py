"""Taking an edit out of a file that has been edited again since."""

from akm.changes.blob import digest
from akm.changes.patch import Patch
from akm.errors import AkmError
from akm.text.decoding import Decoded, decode, with_lf
from akm.text.diff3 import ConflictError
from akm.text.frontmatter import body_offset


def versions(patch: Patch, current: Decoded, *, is_list: bool) -> tuple[str, str]:
    """The text before the edit and after it, as far as a merge with `current` needs them."""
    old, new = patch.excerpts()
    try:
        if digest(new) == patch.after:  # the whole file
            return decode(old).text, decode(new).text
        before, after = (
            with_lf(decode(side.removeprefix(current.bom), encoding=current.encoding).raw)
            for side in (old, new)
        )
    except AkmError:
        raise ConflictError("it has been saved in another encoding") from None
    text = current.text
    if after and f"\n{text}".count(f"\n{after}") == 1 and patch.context is None:
        start = f"\n{text}".index(f"\n{after}")
        return text[:start] + before + text[start + len(after) :], text
    if patch.context is None and not is_list:
        raise ConflictError("an earlier akm kept too little of it to tell where the change was")
    header = "" if patch.starts_at_top else text[: body_offset(text)]
    return header + before, header + after
