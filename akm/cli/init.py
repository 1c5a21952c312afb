from pathlib import Path

import click

from akm.cli.session import Session, pass_session, writing_options
from akm.config import env_path, tilde
from akm.display import counted
from akm.migrations.format_2 import upgraded
from akm.setup.initialise import initialise
from akm.vault.opening import open_vault
from akm.vault.settings import LANGUAGES


@click.command("init")
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(path_type=Path))
@click.option("--lang", type=click.Choice(LANGUAGES), help="The language of the rules.")
@click.option("--user", metavar="HANDLE", help="The name of your note in 30-context/users/.")
@click.option("--default", is_flag=True, help="Make this the vault that commands use.")
@click.option("--templates", is_flag=True, help="Add the templates and entry files that it lacks.")
@writing_options
@pass_session
def command(
    session: Session,
    folder: Path | None,
    lang: str | None,
    user: str | None,
    default: bool,
    templates: bool,
) -> None:
    """Start a vault, or take over one that exists.

    \b
    akm init                        the vault that you use already, else ~/akm
    akm init ~/notes --lang ko
    akm init /new/place --default   after the vault has moved
    """
    folder = folder or session.vault_folder or env_path("AKM_VAULT")
    result, receipt = initialise(
        session.config,
        folder,
        session.consent,
        language=lang,
        user=user,
        default=default,
        templates=templates,
    )
    if not session.dry_run:
        upgraded(open_vault(session.config, Path(result.vault)), even_if_undone=True)
    verb = "Started a vault" if result.created else "Using the vault"
    lines = [f"{verb} at {tilde(result.vault)} (language {result.language}, user {result.user})."]
    if not result.default:
        lines.append("It is not the default: pass --vault, or run this again with --default.")
    if result.old_findings:
        found = counted(result.old_findings, "finding")
        lines.append(f"It has {found} from before; they raise no alarm. See `akm validate`.")
    if receipt.uncommitted and not receipt.change:
        lines.append(f"Not committed: {receipt.uncommitted}.")
    session.reply([*lines, "Next: akm adapters install --allow"], result, receipt=receipt)
