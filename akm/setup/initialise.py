"""`akm init`: start a vault, or take over one that exists."""

from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from akm import resources
from akm.adapters.ledger import Ledger
from akm.adapters.snippet import find_snippets
from akm.adapters.status import known_targets, status_of
from akm.changes.changeset import ChangeSet
from akm.changes.files import DISK, is_writable, real
from akm.changes.transaction import Consent, Receipt, transact
from akm.config import Config, expand, tilde
from akm.errors import AkmError
from akm.progress import warn
from akm.text.toml import with_values
from akm.validation.accepted import record_baseline
from akm.validation.validate import validate
from akm.vault import git, template
from akm.vault.identity import enrol, stamp_id
from akm.vault.naming import slug
from akm.vault.opening import is_vault
from akm.vault.registry import register
from akm.vault.settings import SETTINGS, Settings, read_settings
from akm.vault.survey import login_handle, survey
from akm.vault.vault import Vault


@dataclass(frozen=True)
class Initialised:
    vault: str
    created: bool
    default: bool
    language: str
    user: str
    history: bool  # whether git keeps the notes
    old_findings: int = 0


def initialise(
    config: Config,
    folder: Path | None,
    consent: Consent,
    *,
    language: str | None,
    user: str | None,
    default: bool,
    templates: bool = False,
) -> tuple[Initialised, Receipt]:
    """With `templates`, a vault that exists gets the templates and entry files that it lacks."""
    root, question = (real(expand(folder)), None) if folder else _offer(config)
    if root.exists() and not root.is_dir():
        raise AkmError("not-a-folder", f"{tilde(root)} is a file. Name a folder for the vault.")
    exists = is_vault(root)
    stored = read_settings(root)
    found = stored or (
        survey(Vault(root, Settings(), config))
        if exists
        else Settings(user=login_handle(), split_index=True)
    )
    handle = slug(user, ascii_only=found.ascii_names) if user else found.user
    settings = replace(found, language=language or found.language, user=handle)

    def plan(changes: ChangeSet) -> tuple[bool, str | None]:
        config.reload()  # under the lock: another init may have registered its vault
        changes.summary = "Take over the vault" if exists else "Start the vault"
        if question_to_ask := question or (None if exists else _doubt_about(config, root)):
            changes.ask(question_to_ask)
        if exists:
            _take_over(changes, root, settings, stored)
        for path, text in template.new_vault(settings, date.today().isoformat()).items():
            is_wanted = not exists or (templates and template.is_optional(path))
            if is_wanted and not changes.exists(root / path):
                changes.write_text(root / path, text)
        remark = enrol(changes, config, root, is_new=not exists, as_default=default)
        return register(changes, config, root, default=default), remark

    (is_default, remark), receipt = transact(plan, consent)
    if remark:
        warn(remark)
    vault = Vault(root, settings, config)
    receipt = replace(receipt, changed=tuple(vault.name(Path(path)) for path in receipt.changed))
    result = Initialised(str(root), not exists, is_default, settings.language, settings.user, True)
    return (result, receipt) if consent.dry_run else _start_history(vault, result, receipt)


def _start_history(
    vault: Vault, result: Initialised, receipt: Receipt
) -> tuple[Initialised, Receipt]:
    if not is_writable(vault.journal.folder / "lock"):
        return replace(result, history=not git.why_no_history(vault.root)), receipt
    stamp_id(vault)
    git.start_repository(vault.root)
    with vault.journal.lock():
        own = [vault.root / path for path in receipt.changed if not Path(path).is_absolute()]
        commit, uncommitted = vault.commit(own, "Start the vault" if result.created else "Add akm")
    findings = [] if result.created else validate(vault)
    record_baseline(vault, findings)
    no_history = git.why_no_history(vault.root)
    return (
        replace(result, history=not no_history, old_findings=len(findings)),
        replace(receipt, commit=commit, uncommitted=uncommitted or no_history),
    )


def _take_over(changes: ChangeSet, root: Path, settings: Settings, stored: Settings | None) -> None:
    if stored is None:
        changes.write_text(root / SETTINGS, settings.render())
    elif stored != settings:
        text = changes.text(root / SETTINGS)
        changes.write_text(
            root / SETTINGS, with_values(text, language=settings.language, user=settings.user)
        )
    if not changes.exists(root / template.ROUTER):  # every block sends its runtime there
        rules = resources.read(f"vault-template/{settings.language}/{template.ROUTER}")
        changes.write_text(root / template.ROUTER, rules.replace("{{user}}", settings.user))


def _doubt_about(config: Config, root: Path) -> str | None:
    if root in map(real, config.vaults):
        return (
            f"{tilde(root)} was a vault and is gone; is its disk mounted? A new one starts there."
        )
    if root.is_dir() and any(not child.name.startswith(".") for child in root.iterdir()):
        return f"{tilde(root)} is not empty. The vault's folders are added beside what is there."
    return None


def _offer(config: Config) -> tuple[Path, str | None]:
    """With no folder named: the vault that is in use already, else `~/akm`."""
    default = config.default
    here = next((f for f in (Path.cwd(), *Path.cwd().parents) if is_vault(f)), None)
    named = {real(here): "the current folder"} if here else {}
    named = named or ({real(default): "your config"} if default else _named_by_entry_files(config))
    if not named:
        return real(Path.home() / "akm"), None
    if len(named) > 1:
        places = " and ".join(f"{tilde(root)} ({where})" for root, where in named.items())
        raise AkmError("vault-ambiguous", f"You use {places}. Choose one: `akm init DIR`.")
    [(root, where)] = named.items()
    if not is_vault(root):
        raise AkmError(
            "vault-missing",
            f"{tilde(root)} is named in {where}, and no vault is there. Mount its disk, or run "
            "`akm init DIR` with its new place, or with a place for a new one.",
        )
    known = root in map(real, config.vaults)
    return (
        root,
        None if known else f"You have a vault at {tilde(root)} ({where}). akm takes it over.",
    )


def _named_by_entry_files(config: Config) -> dict[Path, str]:
    files = DISK
    named: dict[Path, str] = {}
    for target in known_targets(config, Ledger()):
        status = status_of(target, files, Ledger())
        named |= {real(root): tilde(status.file or "") for root in status.roots}
        for part in target.runtime.instructions(Path.cwd(), files):
            for snippet in find_snippets(part.written, part.path) if part.path else []:
                named[real(snippet.root)] = tilde(part.path or "")
    return named
