"""Editing a TOML file that people write too."""


def with_values(text: str, **values: object) -> str:
    """The text with these top-level keys set. Comments and layout stay."""
    import tomlkit  # slow to import, and seldom needed

    document = tomlkit.parse(text)
    document.update(values)
    return tomlkit.dumps(document)
