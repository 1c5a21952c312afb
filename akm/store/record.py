"""One of akm's own records: a JSON file with a declared type.

msgspec checks each record against its type. It is slow to load, so the hooks, and the few
look-ups that every command makes, `glance` at a record instead.
"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from akm.config import tilde
from akm.errors import AkmError
from akm.progress import warn

if TYPE_CHECKING:
    from akm.changes.changeset import ChangeSet
    from akm.changes.files import Files

T = TypeVar("T")
Picked = TypeVar("Picked")

# What code raises when it meets JSON of another shape than it expects.
_WRONG_SHAPE = (AttributeError, LookupError, TypeError, ValueError)


class DamagedRecordError(AkmError):
    """Says which record is damaged, what is lost by that, and how to mend it."""

    def __init__(self, record: "Record[Any]", reason: str) -> None:
        message = f"{tilde(record.path)} is damaged ({reason}). {record.loss} {record.remedy}"
        super().__init__("state-invalid", message)


class Record(Generic[T]):
    """A file that holds a value of the type `shape`. A missing file holds the empty value.

    `loss` and `remedy` are the sentences that the user is told when the file is damaged. Each method
    works on the disk, or within a planned change if it is given a `ChangeSet`.
    """

    def __init__(
        self, path: Path, shape: type[T], *, loss: str, remedy: str = "Delete it."
    ) -> None:
        self.path = path
        self.shape = shape
        self.loss = loss
        self.remedy = remedy

    def read(self, files: "Files | None" = None) -> T:
        """Returns the stored value. A damaged record counts as empty, and the user is warned."""
        try:
            return self.read_or_fail(files)
        except DamagedRecordError as error:
            warn(error.message)
            return self.shape()

    def read_or_fail(
        self, files: "Files | None" = None, *, migrate: Callable[[Any], None] | None = None
    ) -> T:
        """Returns the stored value, and raises DamagedRecordError for a damaged record.

        `migrate` first brings JSON that a release wrote up to date, in place.
        """
        try:
            content = self._content(files)
            if content is None:
                return self.shape()
            # msgspec's own parser refuses the escapes that stand for a file name in no encoding.
            data = json.loads(content)
            if migrate:
                migrate(data)
            return self._checked(data)
        except OSError as error:
            raise DamagedRecordError(self, (error.strerror or "unreadable").lower()) from None
        except (json.JSONDecodeError, UnicodeError, RecursionError):
            raise DamagedRecordError(self, "it is not JSON") from None
        except _WRONG_SHAPE as error:
            raise DamagedRecordError(self, str(error)) from None

    def glance(self, pick: Callable[[T], Picked]) -> Picked:
        """Returns what `pick` takes from the plain JSON, without loading msgspec.

        If `pick` fails, the record is damaged: it is then read in the usual way, and counts as empty.
        """
        try:
            content = self._content(None)
            if content is None:
                return pick(self.shape())
            return pick(json.loads(content))
        except (OSError, RecursionError, *_WRONG_SHAPE):
            return pick(self.read())

    def is_damaged(self) -> bool:
        """Tells whether the record's file exists but cannot be read as its declared type."""
        try:
            self.read_or_fail()
        except DamagedRecordError:
            return True
        return False

    def write(self, value: T, changes: "ChangeSet | None" = None) -> None:
        """Replaces the stored value, in a file that only the user can read."""
        content = json.dumps(value, default=vars, indent=1).encode()
        if changes is None:
            from akm.changes.disk import write_private

            write_private(self.path, content)
        elif not _is_same_json(changes.read(self.path), content):
            changes.write(self.path, content)

    def delete(self, changes: "ChangeSet | None" = None) -> None:
        """Deletes the record's file now, or plans that if it is given a `ChangeSet`."""
        if changes is None:
            self.path.unlink(missing_ok=True)
        else:
            changes.delete(self.path)

    def _content(self, files: "Files | None") -> bytes | None:
        """Returns the raw bytes of the record's file, or None if there is no such file."""
        if files is not None:
            return files.read(self.path)
        try:
            return self.path.read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None

    def _checked(self, data: Any) -> T:
        """Converts parsed JSON to the record's type, and raises ValueError if it does not fit."""
        import msgspec

        try:
            checked: T = msgspec.convert(data, self.shape, dec_hook=_construct)
        except msgspec.ValidationError as error:
            raise ValueError(error) from None
        return checked


def _construct(shape: type, value: object) -> Any:
    """Makes a value of a type that msgspec does not know, whose constructor does the checking."""
    return shape(value)


def _is_same_json(old: bytes | None, new: bytes) -> bool:
    """Says whether two files differ only in layout. Undo needs the old bytes to stay then."""
    try:
        return old is not None and json.loads(old) == json.loads(new)
    except (ValueError, RecursionError):
        return False
