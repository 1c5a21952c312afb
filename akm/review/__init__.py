"""The one queue of all that waits for the user, and the page that shows the vault.

`inbox_notes`, `misleading`, `lessons`, `audiences` and `upkeep` find proposals, and `queue` orders them.
`views` lists one kind at a time. `keys` asks a person, and `settling` applies the chosen `steps`.
"""
