"""The outline of a JavaScript, TypeScript or Go file."""

from typing import TYPE_CHECKING

from mcp_gate.sources.declarations.outline import Code, Form
from mcp_gate.sources.parsing import Grammar, Syntax, children_of

if TYPE_CHECKING:
    from tree_sitter import Node

# For each node that names something: its form, and the fields that hold the name and the rest.
_NAMED = {
    "pair": (Form.PAIR, "key", "value"),
    "field_definition": (Form.PAIR, "property", "value"),
    "public_field_definition": (Form.PAIR, "name", "value"),
    "keyed_element": (Form.PAIR, "key", "value"),
    "variable_declarator": (Form.BINDING, "name", "value"),
    "enum_assignment": (Form.BINDING, "name", "value"),
    "const_spec": (Form.BINDING, "name", "value"),
    "var_spec": (Form.BINDING, "name", "value"),
    "short_var_declaration": (Form.BINDING, "left", "right"),
    "call_expression": (Form.CALL, "function", "arguments"),
    "new_expression": (Form.CALL, "constructor", "arguments"),
    "composite_literal": (Form.CALL, "type", "body"),
}
_CONTAINERS = {
    **dict.fromkeys(("object", "class_body", "literal_value"), Form.RECORD),
    **dict.fromkeys(("arrow_function", "function_expression", "method_definition", "func_literal"), Form.BODY),
}
# Nodes that only wrap their first child.
_WRAPPERS = frozenset({"as_expression", "satisfies_expression", "parenthesized_expression", "literal_element"})
_MEMBER_ACCESS = frozenset({"member_expression", "selector_expression", "qualified_type"})


def outline_tree(grammar: Grammar, text: str) -> Code | None:
    syntax = Syntax(grammar, text)
    try:
        return _outline(syntax, syntax.root)
    except RecursionError:
        return None


def _outline(syntax: Syntax, node: "Node") -> Code:
    kind, children = node.type, children_of(node)
    if children and (kind in _WRAPPERS or (kind == "expression_list" and len(children) == 1)):
        return _outline(syntax, children[0])
    start, end = syntax.offsets(node)
    if (text := syntax.text(node) if kind == "string_fragment" else syntax.string(node)) is not None:
        return Code(Form.TEXT, start, end, text)
    if kind in ("true", "false"):
        return Code(Form.FLAG, start, end, kind)
    if kind == "shorthand_property_identifier":
        return Code(Form.PAIR, start, end, syntax.text(node), (Code(Form.NAME, start, end, syntax.text(node)),))
    if kind.endswith("identifier"):
        return Code(Form.NAME, start, end, syntax.text(node))
    if kind in _NAMED and (named := _named(syntax, node, start, end)):
        return named
    parts = tuple(_outline(syntax, child) for child in children)
    if kind in _MEMBER_ACCESS and parts:
        return Code(Form.NAME, start, end, parts[-1].word, parts[:-1])
    return Code(_CONTAINERS.get(kind, Form.OTHER), start, end, "", parts)


def _named(syntax: Syntax, node: "Node", start: int, end: int) -> Code | None:
    form, *fields = _NAMED[node.type]
    head, rest = map(node.child_by_field_name, fields)
    if head is None or rest is None:
        return None
    name, value = _outline(syntax, head), _outline(syntax, rest)
    if form != Form.CALL or value.form != Form.OTHER:
        return Code(form, start, end, name.word, (value,))
    call = Code(form, start, end, name.word, value.parts)
    # In `server.tool(...).tool(...)`, the earlier calls lie within what is called.
    earlier = [part for part in name.parts if part.form != Form.NAME]
    return Code(Form.OTHER, start, end, "", (*earlier, call)) if earlier else call
