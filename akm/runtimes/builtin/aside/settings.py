"""Aside keeps its permissions in the app, where only the user can change them."""

from pathlib import Path
from typing import TYPE_CHECKING

from akm.changes.files import Files
from akm.runtimes.settings import RuntimeSettings

if TYPE_CHECKING:
    from akm.runtimes.builtin.aside import Aside


class AsideSettings(RuntimeSettings):
    runtime: "Aside"

    def advice(self, root: Path, files: Files) -> str:
        return f"In Aside's settings, approve {root} as a readable and writable folder."
