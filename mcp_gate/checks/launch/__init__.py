"""PIN: what the entries of MCP client configs launch, and with what privileges."""
