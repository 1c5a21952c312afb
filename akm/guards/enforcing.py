"""Adding, approving and removing guards. Only the user puts one in force, or takes one out of it."""

from collections.abc import Callable
from dataclasses import dataclass, field

from akm.adapters import config_keys
from akm.adapters.ledger import Ledger
from akm.adapters.settings import hook_settings, wanted_settings
from akm.adapters.status import known_targets
from akm.changes.transaction import Consent, Receipt
from akm.errors import AkmError
from akm.findings import Finding, report
from akm.guards.approved import put_in_force
from akm.guards.proposed import FIELD, guard_line, guards_of, proposed_guards
from akm.guards.states import guards_in_force
from akm.routing.archive import find_body
from akm.routing.authority import refuse_a_group
from akm.runtimes.runtime import Runtime
from akm.secrets import refuse_secrets
from akm.store.records import Guard
from akm.text import gist
from akm.vault.catalog import Address
from akm.vault.edit import VaultEdit, edit_vault
from akm.vault.vault import Vault


@dataclass(frozen=True)
class Guarded:
    """`findings` says where the guards in force cannot act."""

    note: str
    approved: bool
    findings: list[Finding] = field(default_factory=list)
    changes: list[str] = field(default_factory=list)


def add_guard(
    vault: Vault,
    reference: str,
    effect: str,
    kind: str,
    pattern: str,
    consent: Consent,
    *,
    approve: bool,
) -> tuple[Guarded, Receipt]:
    """It replaces the note's guard with the same pattern."""
    refuse_secrets("the pattern", pattern := pattern.strip())
    if not pattern.isprintable() or not pattern.strip("*?/ "):
        raise AkmError(
            "usage",
            "Give a pattern of one line that names something, such as 'git push *--force*'.",
        )

    def plan(edit: VaultEdit) -> Guarded:
        address = find_body(edit, reference)
        refuse_a_group(edit, address)
        same = [guard_line(address, each, kind, pattern) for each in ("remind", "block")]
        lines = [line for line in edit.note(address.path).get_list(FIELD) if line not in same]
        edit.set_fields(address.path, {FIELD: [*lines, guard_line(address, effect, kind, pattern)]})

        def is_this(guard: Guard) -> bool:
            return (guard["note"], guard["kind"], guard["pattern"]) == (str(address), kind, pattern)

        if not (new := list(filter(is_this, guards_of(edit.note(address.path))))):
            raise AkmError(
                "usage",
                f"{address} is never quoted to an agent. Guard a preference, a rule or a failure.",
            )
        edit.changes.summary = f"Guard {address}"
        return Guarded(str(address), approve, _enforce(edit, is_this, new) if approve else [])

    return edit_vault(vault, consent, plan, outside=approve)


def approve_guards(vault: Vault, reference: str, consent: Consent) -> tuple[Guarded, Receipt]:
    return edit_vault(vault, consent, lambda edit: plan_approval(edit, reference), outside=True)


def plan_approval(edit: VaultEdit, reference: str) -> Guarded:
    """What is in force for this note becomes what the note says now."""
    name = _named(edit, reference)
    new = [guard for guard in proposed_guards(edit.catalog) if _belongs(guard, name)]
    old = [guard for guard in guards_in_force(edit.catalog, edit.changes) if _belongs(guard, name)]
    if not new and not old:
        raise AkmError("guard-not-found", f"{name} has no guard. See `akm guard list`.")
    changes = [
        *(
            f"In force: {_described(g)} It says: {gist.shorten(g['text'], 1000)}"
            for g in new
            if g["id"] not in {each["id"] for each in old}
        ),
        *(
            f"No longer in force: {_described(g)}"
            for g in old
            if g["id"] not in {each["id"] for each in new}
        ),
    ]
    for line in changes:
        edit.changes.ask(line)
    edit.changes.summary = f"Approve the guards of {name}"
    return Guarded(name, True, _enforce(edit, lambda guard: _belongs(guard, name), new), changes)


def remove_guards(vault: Vault, reference: str, consent: Consent) -> tuple[Guarded, Receipt]:
    def plan(edit: VaultEdit) -> Guarded:
        name = _named(edit, reference)
        path, _, anchor = name.partition("#")
        lines, ids = (
            edit.note(path).get_list(FIELD),
            {g["id"] for g in guards_of(edit.note(path)) if _belongs(g, name)},
        )
        kept = [line for line in lines if anchor and not line.startswith(f"{anchor} ")]
        if kept != lines:
            edit.set_fields(path, {FIELD: [*kept] or None})
        _enforce(edit, lambda guard: _belongs(guard, name) or guard["id"] in ids, [])
        if not edit.changes.edits:
            raise AkmError("guard-not-found", f"{name} has no guard. See `akm guard list`.")
        edit.changes.summary = f"Remove the guards of {name}"
        return Guarded(name, False)

    return edit_vault(vault, consent, plan, outside=True)


def _named(edit: VaultEdit, reference: str) -> str:
    """A guard may be in force after its note has gone."""
    for name in (guard["note"] for guard in guards_in_force(edit.catalog)):
        if reference in (name, name.rpartition("/")[2].replace(".md", "", 1)) and not edit.exists(
            name.partition("#")[0]
        ):
            return name
    address = edit.catalog.find(reference)
    is_there = edit.note(address.path).item(address.item or "")
    return str(find_body(edit, reference) if is_there else Address(address.path, address.anchor))


def _belongs(guard: Guard, name: str) -> bool:
    return name in (guard["note"], guard["note"].partition("#")[0])


def _described(guard: Guard) -> str:
    scope = f"in {guard['project']}" if guard["project"] else "everywhere"
    return f"{guard['effect'].capitalize()} the {guard['kind']} `{guard['pattern']}`, {scope}."


def _enforce(
    edit: VaultEdit, is_replaced: Callable[[Guard], bool], new: list[Guard]
) -> list[Finding]:
    """The tool hook comes with the first guard, and goes with the last."""
    changes, root = edit.changes, edit.vault.root
    ids = {guard["id"] for guard in new}
    kept = [
        guard
        for guard in guards_in_force(edit.catalog, changes)
        if not is_replaced(guard) and guard["id"] not in ids
    ]
    put_in_force(changes, root, kept + new)
    ledger, gaps = Ledger.load(changes), list[tuple[str, str, Runtime, str | None]]()
    targets = [
        (target, target.recorded(ledger)) for target in known_targets(edit.vault.config, ledger)
    ]
    for target, record in targets:
        if record and record.hook and record.vault == str(root):
            record.settings = wanted_settings(target.runtime, record, changes)
    findings = config_keys.reconcile(changes, ledger)
    ledger.save(changes)
    for target, record in (each for each in targets if not each[0].folder):
        runtime, hooks = target.runtime, target.runtime.hooks
        if hooks is None:
            gaps.append(
                (
                    "not-supported",
                    f"{runtime.title} has no hook, so no guard acts there",
                    runtime,
                    None,
                )
            )
        elif not (record and record.hook):
            fix = f"akm adapters install {runtime.label} --hook"
            gaps.append(("hook-inactive", "it has no hook, so no guard acts there", runtime, fix))
        elif obstacle := hooks.obstacle(hook_settings(runtime, record, changes), changes):
            gaps.append(("hook-inactive", obstacle, runtime, None))
        if hooks and not hooks.can_remind and any(guard["effect"] == "remind" for guard in new):
            gaps.append(
                (
                    "not-supported",
                    f"{runtime.title} can block a call, but cannot remind at one",
                    runtime,
                    None,
                )
            )
    return findings + [
        report(code, message, runtime=runtime.label, fix=fix)
        for code, message, runtime, fix in gaps
    ]
