"""Editing a TOML file that people write too."""


def with_values(text: str, **values: object) -> str:
    """Sets these top-level keys in a TOML text. Comments and layout stay."""
    import tomlkit  # slow to import, and seldom needed

    document = tomlkit.parse(text)
    document.update(values)
    return tomlkit.dumps(document)
