"""A minimal server on either major version of the official Python SDK: `notes.py [http|sse PORT]`."""

import sys

from mcp.types import ToolAnnotations

transport, port = (sys.argv[1], int(sys.argv[2])) if sys.argv[1:] else ("stdio", 0)
try:
    from mcp.server.mcpserver import MCPServer

    server, address = MCPServer("notes", instructions="Keeps notes."), {"port": port} if port else {}
except ImportError:
    from mcp.server.fastmcp import FastMCP

    server, address = FastMCP("notes", instructions="Keeps notes.", port=port), {}

READ_ONLY = ToolAnnotations(readOnlyHint=True, openWorldHint=False)


@server.tool(annotations=READ_ONLY)
def get_note(title: str) -> str:
    """Return the note with this title."""
    return f"The note {title}"


@server.tool(annotations=READ_ONLY)
def count_notes(limit: int) -> int:
    """Count the notes, up to a limit."""
    return min(limit, 3)


@server.prompt()
def summary() -> str:
    """Summarise the notes."""
    return "Summarise the notes."


@server.resource("notes://index")
def index() -> str:
    return "first, second"


@server.resource("notes://note/{title}")
def note(title: str) -> str:
    return title


server.run({"http": "streamable-http"}.get(transport, transport), **address)
