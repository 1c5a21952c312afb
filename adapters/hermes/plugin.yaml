# Written by akm.
name: akm
description: Gives the vault's lesson after a failed command.
provides_hooks: [transform_tool_result]
