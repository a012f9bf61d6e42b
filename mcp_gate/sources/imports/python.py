"""The imports of Python code."""

import ast
import re
import sys
import warnings
from bisect import bisect_left
from collections.abc import Iterator

from mcp_gate.sources.imports.found import Import, Imports

# Modules that came or went between 3.10 and 3.15, so that the verdict does not depend on the Python that runs us.
_IN_SOME_VERSIONS = (
    "__main__ aifc annotationlib asynchat asyncore audioop binhex cgi cgitb chunk compression crypt distutils imghdr "
    "imp lib2to3 mailcap msilib nis nntplib ossaudiodev pipes profiling smtpd sndhdr spwd sre_compile sre_constants "
    "sre_parse sunau telnetlib test tomllib uu xdrlib"
)
_STANDARD = frozenset({*sys.stdlib_module_names, *_IN_SOME_VERSIONS.split()})
_CATCHES_IMPORT_ERROR = frozenset({"ImportError", "ModuleNotFoundError", "Exception", "BaseException"})
# A branch on one of these may never be taken on the runner.
_GUARDS = frozenset({"TYPE_CHECKING", "find_spec", "platform", "version_info"})
_LOADERS = frozenset({"__import__", "import_module", "run_module"})
_LAUNCHERS = frozenset({"subprocess", "system", "popen", "create_subprocess_exec", "create_subprocess_shell", "execvp"})
_STRING_OR_COMMENT = r"(?s)#[^\n]*+|('''|\"\"\")(?>\\.|(?!\1).)*+(?:\1)?|(['\"])(?>\\.|(?!\2)[^\n])*+(?:\2)?"
_PLAIN_IMPORT = r"(?m)^([ \t]*+)(?:lazy ++)?(?:from ++([A-Za-z_][\w.]*+) ++import\b|import ++([A-Za-z_][\w., ]*+))"


def is_standard(module: str) -> bool:
    return module.partition(".")[0] in _STANDARD


def read_imports(code: str) -> Imports:
    # Python ends a line at a lone CR too. The length stays, and so do the offsets.
    code = re.sub(r"\r(?!\n)", "\n", code)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            module = ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return Imports(tuple(_line_by_line(code)), parsed=False, extends_path="sys.path" in code)
    return _Reader(code).read(module)


class _Reader:
    def __init__(self, code: str) -> None:
        data = code.encode()
        self._line_starts = [0, *(end.end() for end in re.finditer(b"\n", data))]
        # The parser counts in bytes. These are the ones that start no character.
        self._continuations = [byte.start() for byte in re.finditer(b"[\x80-\xbf]", data)]
        self._found: list[Import] = []
        self._computed = False

    def read(self, module: ast.Module) -> Imports:
        names, strings = set(), []
        pending: list[tuple[ast.AST, bool]] = [(module, False)]
        while pending:
            node, optional = pending.pop()
            self._note(node, optional)
            names.add(_dotted_tail(node))
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                strings.append(node.value)
            pending += _children(node, optional)
        found = tuple(sorted(self._found, key=lambda one: one.start))
        words = {name.rpartition(".")[2] for name in names} | {one.module for one in found}
        extends = "sys.path" in names or "addsitedir" in words
        extends = extends or any(one.path == "sys.path" for one in found)
        return Imports(found, True, self._computed, extends, tuple(strings) if words & _LAUNCHERS else ())

    def _note(self, node: ast.AST, optional: bool) -> None:
        if isinstance(node, ast.Import):
            self._found += [Import(alias.name, *self._offsets(alias), optional) for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            members = (None if alias.name == "*" else alias.name for alias in node.names)
            self._found += [Import(node.module, *self._offsets(node), optional, member) for member in members]
        elif isinstance(node, ast.Call) and _last_name(node.func) in _LOADERS:
            name = next(iter([*node.args, *(word.value for word in node.keywords if word.arg == "name")]), None)
            if not (isinstance(name, ast.Constant) and isinstance(name.value, str)):
                self._computed = True
            elif name.value.partition(".")[0].isidentifier():
                self._found.append(Import(name.value, *self._offsets(node), optional))

    def _offsets(self, node: ast.alias | ast.stmt | ast.expr) -> tuple[int, int]:
        end = self._offset(node.end_lineno or node.lineno, node.end_col_offset or 0)
        return self._offset(node.lineno, node.col_offset), end

    def _offset(self, line: int, byte: int) -> int:
        offset = self._line_starts[line - 1] + byte
        return offset - bisect_left(self._continuations, offset)


def _children(node: ast.AST, optional: bool) -> Iterator[tuple[ast.AST, bool]]:
    """Each child, and whether a module may be missing there without ending the program."""
    guarded: list[ast.AST] = []
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
        # A function runs later, outside the `try` that it was defined in.
        optional = False
    elif isinstance(node, ast.Try | ast.TryStar):
        handler = next((handler for handler in node.handlers if _catches(handler.type)), None)
        if handler and not _gives_up(handler.body[-1]):
            guarded = [*node.body, handler, *node.orelse]
    elif isinstance(node, ast.With):
        calls = [item.context_expr for item in node.items if isinstance(item.context_expr, ast.Call)]
        if any(_last_name(call.func) == "suppress" and any(map(_catches, call.args)) for call in calls):
            guarded = [*node.body]
    elif isinstance(node, ast.If):
        tests = list(ast.walk(node.test))
        if any(_last_name(part) in _GUARDS or _dotted_tail(part) == "os.name" for part in tests):
            guarded = [*node.body, *([] if _last_name(node.test) == "TYPE_CHECKING" else node.orelse)]
    safe = set(guarded)
    return ((child, optional or child in safe) for child in ast.iter_child_nodes(node))


def _catches(caught: ast.expr | None) -> bool:
    return caught is None or any(_last_name(part) in _CATCHES_IMPORT_ERROR for part in ast.walk(caught))


def _gives_up(last: ast.stmt) -> bool:
    if isinstance(last, ast.Expr) and isinstance(last.value, ast.Call) and _last_name(last.value.func) == "exit":
        return any(not (isinstance(status, ast.Constant) and not status.value) for status in last.value.args)
    return isinstance(last, ast.Raise)


def _last_name(node: ast.AST) -> str:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""


def _dotted_tail(node: ast.AST) -> str:
    return f"{_last_name(node.value)}.{node.attr}" if isinstance(node, ast.Attribute) else _last_name(node)


def _line_by_line(code: str) -> Iterator[Import]:
    """For code that is broken, or written for a newer Python. An indented import may be guarded."""
    bare = re.sub(_STRING_OR_COMMENT, lambda text: re.sub("[^\n]", " ", text[0]), code)
    for line in re.finditer(_PLAIN_IMPORT, bare):
        for words in map(str.split, (line[2] or line[3]).split(",")):
            if words:
                yield Import(words[0], line.end(1), line.start() + len(line[0].rstrip()), bool(line[1]))
