"""A folder that cannot be written, also by root, for whom permissions do not hold."""

import errno
import os


def make_read_only(folder, monkeypatch):
    """Has each of Python's writes below `folder` fail, as it would on a read-only mount."""

    def is_inside(path):
        return not isinstance(path, int) and os.fsdecode(path).startswith(str(folder))

    def refuse(name, is_write):
        original = getattr(os, name)

        def refusing(path, *arguments, **options):
            if is_inside(path) and is_write(path, *arguments):
                raise OSError(errno.EROFS, os.strerror(errno.EROFS), str(path))
            return original(path, *arguments, **options)

        monkeypatch.setattr(os, name, refusing)

    def access(path, mode, **options):
        return not (mode & os.W_OK and is_inside(path)) and real_access(path, mode, **options)

    real_access = os.access
    monkeypatch.setattr(os, "access", access)
    refuse("unlink", lambda *_: True)
    refuse("replace", lambda *_: True)
    refuse("mkdir", lambda path, *_: not os.path.exists(path))
    refuse("open", lambda _path, flags, *_: flags & (os.O_WRONLY | os.O_RDWR))
