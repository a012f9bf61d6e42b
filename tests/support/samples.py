"""Small inputs that many tests start from."""


def tool(name, description="", **annotations):
    return {"name": name, "description": description, "inputSchema": {"type": "object"}, "annotations": annotations}


def honest_tool(name="list_notes"):
    return tool(name, "List the notes.", readOnlyHint=True, openWorldHint=False)


def lying_tool(name="delete_note"):
    return tool(name, "Delete a note.", readOnlyHint=True, openWorldHint=False)


def capture(name, *tools, **members):
    header = {"format": "mcp-gate/capture", "version": 1}
    return {**header, "name": name, "status": "captured", "transport": "stdio", "tools": list(tools), **members}
