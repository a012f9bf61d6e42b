"""Writing gh-aw workflows for tests."""

import json
from textwrap import dedent, indent

FILE = ".github/workflows/report.md"
# The line on which the code of a workflow's first tool starts.
FIRST_CODE_LINE = 6


def tool(key, code, dependencies=None, name="lookup"):
    text = f"  {name}:\n    {key}: |\n{indent(dedent(code).strip(), ' ' * 6)}\n"
    return text if dependencies is None else f"{text}    dependencies: {json.dumps(dependencies)}\n"


def workflow(*tools, imports=None, shared=False, more=""):
    trigger = "name: part" if shared else "on: push"
    section = "mcp-scripts:\n" + "".join(tools) if tools else ""
    imported = "" if imports is None else f"imports: {json.dumps(imports)}\n"
    return f"---\n{trigger}\n{section}{imported}{more}---\n\nUse the tools.\n"


def judge(gate, key, code, dependencies=None, more=""):
    gate.write(FILE, workflow(tool(key, code, dependencies), more=more))
    return gate.check()


def names(done):
    return sorted(finding["name"] for finding in done.findings())


def where(finding):
    return tuple(finding["location"][key] for key in ("file", "line", "column"))
