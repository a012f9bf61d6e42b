"""Checking a tool list with the honesty rules alone."""


def tool(name, description="", /, properties=None, **annotations):
    schema = {"type": "object", "properties": properties or {}}
    return {"name": name, "description": description, "inputSchema": schema, "annotations": annotations}


def judge(gate, *tools, options=()):
    gate.write("notes.json", {"tools": list(tools)})
    return gate.check("notes.json", "--select", "ACT", *options)


def summary(done):
    return [(found["name"], found["severity"], found["location"]["pointer"]) for found in done.findings()]
