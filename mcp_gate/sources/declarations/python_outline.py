"""The outline of a Python file."""

import ast
import re
import warnings

from mcp_gate.sources.declarations.outline import Code, Form


def outline_python(text: str) -> Code | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return _Outliner(text).outline(ast.parse(text))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _last_name(node: ast.AST) -> str:
    if isinstance(node, ast.Attribute):
        # `Tools.STATUS.value` is the enum member's string.
        return _last_name(node.value) if node.attr == "value" else node.attr
    return node.id if isinstance(node, ast.Name) else ""


class _Outliner:
    def __init__(self, text: str) -> None:
        self._text = text
        self._line_starts = [0, *(end.end() for end in re.finditer(r"\r\n?|\n", text)), len(text)]

    def outline(self, node: ast.AST) -> Code:
        match node:
            case ast.Constant(value=str(text)):
                return self._code(Form.TEXT, node, text)
            case ast.Constant(value=bool(flag)):
                return self._code(Form.FLAG, node, str(flag).lower())
            case ast.Name() | ast.Attribute():
                return self._code(Form.NAME, node, _last_name(node))
            case ast.keyword(arg=str(key)):
                return self._code(Form.PAIR, node, key, self.outline(node.value))
            case ast.Assign(targets=[target], value=value) | ast.AnnAssign(target=target, value=ast.expr() as value):
                return self._code(Form.BINDING, node, _last_name(target), self.outline(value))
            case ast.Dict():
                return self._code(Form.RECORD, node, "", *map(self._entry, node.keys, node.values))
            case ast.Call():
                call = self._code(
                    Form.CALL, node, _last_name(node.func), *map(self.outline, [*node.args, *node.keywords])
                )
                return call if call.word else self._code(Form.OTHER, node, "", self.outline(node.func), call)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                return self._function(node)
            case ast.ClassDef():
                members = map(self.outline, node.body)
                fields = (code._replace(form=Form.PAIR) if code.form == Form.BINDING else code for code in members)
                return self._code(Form.RECORD, node, node.name, *fields)
        return self._code(Form.OTHER, node, "", *map(self.outline, ast.iter_child_nodes(node)))

    def _entry(self, key: ast.expr | None, value: ast.expr) -> Code:
        outlined = self.outline(value)
        if isinstance(key, ast.Constant) and isinstance(key.value, str):
            return Code(Form.PAIR, self._extent(key)[0], outlined.end, key.value, (outlined,))
        return outlined

    def _function(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> Code:
        # `@mcp.tool` does what `@mcp.tool()` does.
        decorators = map(self.outline, node.decorator_list)
        parts = [code._replace(form=Form.CALL) if code.form == Form.NAME else code for code in decorators]
        if ast.get_docstring(node, clean=False) is not None:
            docstring = self.outline(node.body[0]).parts[0]
            parts.append(Code(Form.PAIR, docstring.start, docstring.end, "description", (docstring,)))
        parts += [self.outline(node.args), self._code(Form.BODY, node, "", *map(self.outline, node.body))]
        start = self._extent(node)[0]
        end = self._text.find("(", start)
        return Code(Form.FUNCTION, start, end, node.name, tuple(parts))

    def _code(self, form: Form, node: ast.AST, word: str, *parts: Code) -> Code:
        return Code(form, *self._extent(node), word, parts)

    def _extent(self, node: ast.AST) -> tuple[int, int]:
        if not isinstance(node, ast.expr | ast.stmt | ast.keyword) or node.end_lineno is None:
            return 0, 0
        return self._offset(node.lineno, node.col_offset), self._offset(node.end_lineno, node.end_col_offset or 0)

    def _offset(self, line: int, utf8_column: int) -> int:
        start = self._line_starts[line - 1]
        before = self._text[start : start + utf8_column]
        return start + (utf8_column if before.isascii() else len(before.encode()[:utf8_column].decode(errors="ignore")))
