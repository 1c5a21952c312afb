"""The restricted door. `--allow` lets a runtime run these commands outside its sandbox."""

from akm.calling.operation import Door
from akm.parameters import Callers

COMMAND = Door(
    """The commands for agents, on registered vaults only.

    akm agent brief
    akm agent route --as preference 'Use metric units.'
    """,
    opens_to=Callers.AGENT,
)
