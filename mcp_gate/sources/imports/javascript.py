"""The imports of JavaScript code."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from mcp_gate.sources.imports.found import Import, Imports
from mcp_gate.sources.parsing import Grammar, Syntax, children_of

if TYPE_CHECKING:
    from tree_sitter import Node

# Newer ones, such as `node:test` and `node:sqlite`, exist only with the prefix.
_BUILT_IN_NAMES = (
    "assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns domain "
    "events fs http http2 https inspector module net os path perf_hooks process punycode querystring readline repl "
    "stream string_decoder sys timers tls trace_events tty url util v8 vm wasi worker_threads zlib"
)
_BUILT_IN = frozenset(_BUILT_IN_NAMES.split())
_LOADERS = frozenset({"import", "require", "require.resolve", "module.require"})
_FUNCTIONS = frozenset({"arrow_function", "function_declaration", "function_expression", "method_definition"})
_LAUNCHERS = frozenset({"child_process", "node:child_process", "execa", "@actions/exec"})
_NOT_A_PACKAGE = r"[./#\\]|(?!node:)[A-Za-z][A-Za-z0-9+.-]*:|$"
_COMPUTED_PATH = r"""[`'"][./]|path\.(?:join|resolve)\(|pathToFileURL\(|__dirname|process\.cwd\(\)|`\$\{[^}]*+\}/"""


def is_standard(module: str) -> bool:
    # `buffer/` is how code asks for the package rather than the built-in.
    return module.startswith(("node:", "_")) or (module.partition("/")[0] in _BUILT_IN and not module.endswith("/"))


def package_of(module: str) -> str:
    return "/".join(module.split("/")[: 2 if module.startswith("@") else 1])


def read_imports(code: str) -> Imports:
    syntax = Syntax(Grammar.JAVASCRIPT, code)
    found, strings, computed = [], [], False
    pending = [(syntax.root, False)]
    while pending:
        node, optional = pending.pop()
        if node.type == "string_fragment":
            strings.append(syntax.text(node))
        elif source := _loaded_by(syntax, node):
            module = syntax.string(source)
            if module is None:
                computed = computed or not re.match(_COMPUTED_PATH, syntax.opening(source))
            elif not re.match(_NOT_A_PACKAGE, module):
                found.append(Import(module, *syntax.offsets(source), optional))
        pending += reversed(list(_children(syntax, node, optional)))
    launches = any(one.module in _LAUNCHERS for one in found)
    return Imports(tuple(found), syntax.is_valid, computed, "module.paths" in code, tuple(strings) if launches else ())


def _loaded_by(syntax: Syntax, node: "Node") -> "Node | None":
    """The expression that names the module, if the node loads one."""
    if node.type in ("import_statement", "export_statement"):
        return node.child_by_field_name("source")
    if _called(syntax, node) in _LOADERS and (arguments := node.child_by_field_name("arguments")):
        return next(iter(children_of(arguments)), None)
    return None


def _called(syntax: Syntax, node: "Node") -> str:
    function = node.child_by_field_name("function") if node.type == "call_expression" else None
    return syntax.opening(function) if function else ""


def _children(syntax: Syntax, node: "Node", optional: bool) -> "Iterator[tuple[Node, bool]]":
    """Each child, and whether a module may be missing there without ending the program."""
    if node.type in _FUNCTIONS:
        # A function runs later, outside the `try` that it was defined in.
        optional = False
    elif node.type == "member_expression" and (member := node.child_by_field_name("property")):
        # `require` throws before there is a promise to catch on.
        target = node.child_by_field_name("object")
        optional |= syntax.text(member) == "catch" and not (target and _called(syntax, target) == "require")
    handler = node.child_by_field_name("handler") if node.type == "try_statement" else None
    recovers = handler is not None and not _gives_up(syntax, handler)
    return ((child, optional or (recovers and child.type != "finally_clause")) for child in node.named_children)


def _gives_up(syntax: Syntax, handler: "Node") -> bool:
    body = handler.child_by_field_name("body")
    return any(
        last.type == "throw_statement" or syntax.opening(last).startswith("process.exit(1")
        for last in (children_of(body)[-1:] if body else ())
    )
