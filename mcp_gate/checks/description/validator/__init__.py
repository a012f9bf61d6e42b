"""Validating a parsed MCP Description document. `mcp_gate.mcpdesc` is its public face."""
