from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from akm.adapters.ledger import Ledger
from akm.calling.caller import Caller
from akm.calling.operation import Operation, Reply
from akm.changes.transaction import Receipt
from akm.config import env_path, tilde
from akm.display import (
    counted,
)
from akm.migrations.format_2 import upgraded
from akm.parameters import (
    USER,
    Parameter,
)
from akm.setup.initialise import Initialised, initialise
from akm.vault.opening import open_vault
from akm.vault.settings import LANGUAGES


@dataclass(frozen=True)
class Init(Operation):
    """Start a vault, or take over one that exists.

    akm init                        the vault that you use already, else ~/akm
    akm init ~/notes --lang ko
    akm init /new/place --default   after the vault has moved
    """

    folder: Annotated[
        Path | None, Parameter(USER, "The vault's folder.", "DIR", form="argument")
    ] = None
    lang: Annotated[
        str | None, Parameter(USER, "The language of the rules.", choices=LANGUAGES)
    ] = None
    user: Annotated[
        str | None, Parameter(USER, "The name of your note in 30-context/users/.", "HANDLE")
    ] = None
    default: Annotated[bool, Parameter(USER, "Make this the vault that commands use.")] = False
    templates: Annotated[
        bool, Parameter(USER, "Add the templates and entry files that it lacks.")
    ] = False

    writers = USER
    result = (Initialised, Receipt)

    def run(self, caller: Caller) -> Reply:
        result, receipt = initialise(
            caller.config,
            self.folder or caller.vault_folder or env_path("AKM_VAULT"),
            caller.consent,
            language=self.lang,
            user=self.user,
            default=self.default,
            templates=self.templates,
        )
        if not caller.dry_run:
            upgraded(open_vault(caller.config, Path(result.vault)), even_if_undone=True)
        return Reply(_lines(result, receipt), result, receipt)


def _lines(result: Initialised, receipt: Receipt) -> Iterator[str]:
    """Yields the lines that say which vault was started or adopted, and what to do next."""
    verb = "Using the vault"
    if result.created:
        verb = "Started a vault"
    yield f"{verb} at {tilde(result.vault)} (language {result.language}, user {result.user})."
    if not result.default:
        yield "It is not the default: pass --vault, or run this again with --default."
    if result.old_findings:
        found = counted(result.old_findings, "finding")
        yield f"It has {found} from before; they raise no alarm. See `akm validate`."
    if receipt.uncommitted and not receipt.change:
        yield f"Not committed: {receipt.uncommitted}."
    if not Ledger.load().installations:
        yield "Next: akm adapters install --allow --hook"


COMMAND = Init
