"""All that akm knows of what earlier releases stored.

`format_2` upgrades a vault, once, with what `origins` finds out about its texts. `first_release`
reads old data outside the vault where it lies.
"""
