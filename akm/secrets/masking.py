"""Keeps a secret out of what akm prints, and refuses to save one."""

from akm.config import config_file, tilde
from akm.errors import RefusedError
from akm.secrets.finding import Secret, find_secrets

MASK = "[secret]"


def mask(text: str, secrets: list[Secret] | None = None) -> str:
    """Replaces each secret in a text by `MASK`. Line numbers stay as they are."""
    if secrets is None:
        secrets = find_secrets(text)
    pieces = []
    done = 0
    for secret in secrets:
        line_ends = "\n" * text.count("\n", secret.start, secret.end)
        pieces += [text[done : secret.start], MASK, line_ends]
        done = secret.end
    return "".join([*pieces, text[done:]])


def refuse_secrets(name: str, *texts: str | None) -> None:
    """Raises RefusedError if one of the texts holds a secret. The error calls them by `name`."""
    text = "\n".join(filter(None, texts))
    secrets = find_secrets(text)
    if secrets:
        raise refusal(name, text, secrets[0])


def refusal(name: str, text: str, secret: Secret) -> RefusedError:
    """Builds the error that says on which line a secret stands, and what the user can do."""
    line = text.count("\n", 0, secret.start) + 1
    return RefusedError(
        "secret",
        f"Line {line} of {mask(name)} holds {secret.kind}; nothing was saved. "
        "Write where the secret is kept, not its value. If it is not a secret, the user can "
        f'add "{secret.fingerprint}" to allow_secrets in {tilde(config_file())}.',
    )
