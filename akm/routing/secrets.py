"""The first gate: nothing with a secret in it reaches the disk, the journal or git."""

from akm.config import config_file, load_config, tilde
from akm.errors import RefusedError
from akm.text.markdown import line_at
from akm.text.secrets import find_secrets


def refuse_secrets(name: str, *texts: str | None) -> None:
    text = "\n".join(filter(None, texts))
    if find_secrets(text) and (found := find_secrets(text, load_config().allow_secrets)):
        secret = found[0]
        raise RefusedError(
            "secret",
            f"Line {line_at(text, secret.start)} of {name} holds {secret.kind}; nothing was saved. "
            "Write where the secret is kept, not its value. If it is not a secret, the user can "
            f'add "{secret.fingerprint}" to allow_secrets in {tilde(config_file())}.',
        )
