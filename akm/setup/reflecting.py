"""The part of `akm setup` that turns reflection on or off."""

from akm.adapters import config_keys
from akm.adapters.ledger import Ledger
from akm.adapters.settings import wanted_settings
from akm.adapters.status import known_targets
from akm.changes.changeset import ChangeSet
from akm.changes.transaction import Consent, Receipt, transact
from akm.config import Config
from akm.findings import Finding
from akm.reflection.judges import Judge
from akm.reflection.progress import USUAL_DAYS, Progress
from akm.reflection.reflect import Reflection, next_call
from akm.text.tokens import estimate_tokens
from akm.vault.registry import set_config
from akm.vault.vault import Vault

_ROUNDING = -2  # an estimate is given to the nearest hundred


def switch(config: Config, consent: Consent, *, on: bool) -> tuple[list[Finding], Receipt]:
    """Records the user's choice, and adds or removes the hooks at the end of a turn, as one change."""

    def plan(changes: ChangeSet) -> list[Finding]:
        changes.summary = "Turn reflection off"
        if on:
            changes.summary = "Turn reflection on"
        set_config(changes, "reflect", on)
        ledger = Ledger.load(changes)
        for target in known_targets(config, ledger):
            record = target.recorded(ledger)
            if record and record.hook:
                record.settings = wanted_settings(target.runtime, record, changes)
        findings = config_keys.reconcile(changes, ledger)
        ledger.save(changes)
        return findings

    result = transact(plan, consent)
    config.reload()
    return result


def offer(vault: Vault, judges: list[Judge]) -> str:
    """Words the step of the plan: what is sent to whom, and what that costs. It calls no model."""
    lines = [f"reflect: learn from what you type, starting with the last {USUAL_DAYS} days"]
    readers: dict[str, list[str]] = {}
    for judge in judges:
        sources = readers.setdefault(judge.model.name, [])
        if judge.runtime:
            sources.append(judge.runtime.label)
    for name, sources in readers.items():
        if sources:
            lines.append(f"{name} is sent your prompts to {', '.join(sources)}")
    lines.append("with them go the failed commands, instructions and memory of the same runtimes")
    lines.append("each model also gets the notes that it may hear; secrets are masked")
    cap = vault.config.reflect_daily_tokens
    tokens = round(_tokens_to_send(vault, judges), _ROUNDING)
    lines.append(f"about {tokens:,} tokens now, plus the answers and the notes that are imported")
    lines.append(f"then it runs by itself, with at most {cap:,} tokens a day")
    lines.append("to leave this out, give --no-reflect")
    return "\n    ".join(lines)


def _tokens_to_send(vault: Vault, judges: list[Judge]) -> int:
    """Estimates the tokens of all the prompts that a reflection would send now."""
    tokens = 0
    for inquiry in Reflection(vault, Progress(vault)).inquiries.values():
        seen: set[str] = set()
        for judge in judges:
            waiting = [key for key in inquiry.unjudged(judge) if key not in seen]
            seen.update(waiting)
            while waiting:
                keys, run = next_call(inquiry, judge, waiting)
                waiting = waiting[len(keys) :]
                tokens += sum(estimate_tokens(batch.prompt) for batch in run.batches)
    return tokens
