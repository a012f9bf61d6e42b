"""MCP messages and eras, with no I/O."""
