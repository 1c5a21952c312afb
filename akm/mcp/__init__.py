"""The commands of `akm agent`, as MCP tools."""
