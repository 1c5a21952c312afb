"""Where a link leads among a set of files, by Obsidian's rules."""

import posixpath
from collections.abc import Iterable

from akm.text.decoding import fold
from akm.text.links import link_key
from akm.vault.note import stem_of


class Resolver:
    """Resolves links. `by_stem` has the paths under the name by which a link may call them."""

    def __init__(self, paths: Iterable[str], fallbacks: Iterable[str] = ()) -> None:
        """Indexes the paths that links may lead to.

        `fallbacks`, such as folders and templates, count only where no path has their name.
        """
        self.by_stem = _by_stem(fallbacks) | _by_stem(paths)
        self._endings: dict[str, dict[str, list[str]]] = {}

    def add(self, path: str) -> None:
        """Makes a file known, so that links can lead to it."""
        stem = fold(stem_of(path))
        if path not in self.by_stem.setdefault(stem, []):
            self.by_stem[stem].append(path)
            self._endings.pop(stem, None)

    def remove(self, path: str) -> None:
        """Forgets a file, so that links no longer lead to it."""
        stem = fold(stem_of(path))
        self.by_stem[stem] = [other for other in self.by_stem.get(stem, []) if other != path]
        self._endings.pop(stem, None)

    def resolve(self, target: str, source: str = "") -> list[str]:
        """Finds the files that a link may lead to. There are several where it is ambiguous.

        A path from the root or beside `source` comes first, and else any path that ends so.
        """
        key = link_key(target).rstrip("/")
        stem = key.rpartition("/")[2]
        named = self.by_stem.get(stem, [])
        if key == stem and len(named) < 2:
            return list(named)
        endings = self._endings_of(stem)
        beside = posixpath.normpath(posixpath.join(fold(posixpath.dirname(source)), key))
        # A name with its extension is written as a path, and other programs read it as relative.
        places = [key, beside]
        if "." in target:
            places.reverse()
        for place in places:
            exact = endings.get(f"/{place.lstrip('/')}")
            if exact:
                return list(exact)
        return list(endings.get(key, []))

    def _endings_of(self, stem: str) -> dict[str, list[str]]:
        """Groups the paths of that name by each of their endings, and by the whole with a `/` before it."""
        if stem not in self._endings:
            endings = self._endings[stem] = {}
            for path in sorted(self.by_stem.get(stem, [])):
                parts = link_key(path).split("/")
                for ending in (["", *parts], *(parts[n:] for n in range(len(parts)))):
                    endings.setdefault("/".join(ending), []).append(path)
        return self._endings[stem]


def _by_stem(paths: Iterable[str]) -> dict[str, list[str]]:
    """Groups paths by their file name, in folded case and without `.md`."""
    found: dict[str, list[str]] = {}
    for path in paths:
        found.setdefault(fold(path[path.rfind("/") + 1 :]).removesuffix(".md"), []).append(path)
    return found
