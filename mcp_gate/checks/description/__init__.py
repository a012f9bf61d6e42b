"""DESC: MCP Description documents, and the servers that they describe."""
