from mcp_gate.cli.main import run

run()
