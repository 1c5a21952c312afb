"""The parameters that several commands share."""

from pathlib import Path
from typing import Annotated

from akm.parameters import ANYONE, EXISTING_FOLDER, FOLDER, USER, Parameter

Shared = Annotated[bool, Parameter(ANYONE, "For a group chat: only what the user has opened.")]
For = Annotated[str | None, Parameter(USER, "Exactly what this instance gets.", "RUNTIME")]
Project = Annotated[str | None, Parameter(ANYONE, "The project. Default: this folder's.", "NAME")]
RuntimeName = Annotated[
    str | None, Parameter(USER, "Only this runtime.", "RUNTIME", form="argument")
]
RuntimeNames = Annotated[
    tuple[str, ...], Parameter(USER, "Only these runtimes.", "RUNTIME", form="argument")
]
SessionFolder = Annotated[
    Path, Parameter(USER, "Where the session would start.", "DIR", path=EXISTING_FOLDER)
]
ReportFolder = Annotated[
    Path | None,
    Parameter(USER, "Where the report goes. Default: akm's state folder.", "DIR", path=FOLDER),
]
