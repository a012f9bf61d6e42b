"""The imports of Go code: a whole file, or statements with import blocks among them."""

from mcp_gate.sources.imports.found import Import, Imports
from mcp_gate.sources.parsing import Grammar, Syntax, descendants


def is_standard(path: str) -> bool:
    return "." not in path.partition("/")[0]


def read_imports(code: str) -> Imports:
    syntax = Syntax(Grammar.GO, code + "\n")
    found, strings = [], []
    for node in descendants(syntax.root):
        path = node.child_by_field_name("path") if node.type == "import_spec" else None
        if path and (module := syntax.string(path)) and not module.startswith((".", "/")):
            found.append(Import(module, *syntax.offsets(path)))
        elif text := syntax.string(node):
            strings.append(text)
    launches = any(one.module == "os/exec" for one in found)
    return Imports(tuple(found), syntax.is_valid, commands=tuple(strings) if launches else ())
