"""The one gate for secrets. Every change passes it, before the disk, the journal and git."""

from collections.abc import Callable
from pathlib import Path

from akm.changes.blob import Content, loaded
from akm.changes.changeset import ChangeSet, Edit
from akm.errors import AkmError
from akm.secrets import find_secrets, refusal, refuse_secrets
from akm.text.decoding import decode


def screen(
    changes: ChangeSet, name: Callable[[Path], str], in_vault: Callable[[Path], bool]
) -> None:
    """Refuses a change with a secret in its summary, in a file's name or in a file.

    A file in the vault is committed whole, so one that was typed there by hand counts too. A
    runtime's own files hold logins, and there only a secret that the change adds does.
    """
    refuse_secrets("the change's description", changes.summary)
    for edit in changes.visible_edits:
        if edit.after is None or edit.path in changes.returning:
            continue
        if in_vault(edit.path) or edit.before is None:
            refuse_secrets(f"the name {name(edit.path)}", name(edit.path))
        text = _planned_text(changes, edit)
        secrets = find_secrets(text)
        if secrets and not in_vault(edit.path):
            known = {secret.fingerprint for secret in find_secrets(text_of(edit.before))}
            secrets = [secret for secret in secrets if secret.fingerprint not in known]
        if secrets:
            raise refusal(name(edit.path), text, secrets[0])


def text_of(content: Content) -> str:
    """Decodes a content. Binary data, in which akm looks for no secrets, gives an empty text."""
    try:
        return decode(loaded(content) or b"").text
    except AkmError:
        return ""


def _planned_text(changes: ChangeSet, edit: Edit) -> str:
    """Returns the text that an edit gives its file. Binary data gives an empty text."""
    if edit.is_streamed:
        return text_of(edit.after)
    try:
        return changes.text(edit.path)
    except AkmError:
        return ""
