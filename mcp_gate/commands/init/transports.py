"""Whether a server's source serves HTTP and never stdio, so that launching it would capture nothing."""

import re
from collections.abc import Iterable

from mcp_gate.commands.init.repository import Repository

_HTTP = (
    r"""(?:\btransport(?:Type)?\s*+[=:]|\.run(?:_async)?\()\s*+["'](?:streamable[-_]http|http|httpStream|sse)["']"""
    r"|\b(?:streamable_http_app|http_app|sse_app|run_(?:streamable_http|http|sse)_async)\("
    r"|(?:StreamableHTTP|SSE|Sse)(?:ServerTransport|SessionManager)\(|\bNew(?:StreamableHTTP|SSE)(?:Handler|Server)\("
)
# Python's `run` speaks stdio when it is given no transport, and may when it is given a computed one.
_STDIO = (
    r"(?i:stdio)|(?<!manager)\.run(?:_async)?\(\s*+\)"
    r"""|\.run(?:_async)?\([^()]{0,200}?\btransport\s*+=\s*+[^"']|mcp\.run(?:_async)?\([^()"']*+\)"""
)
_COMMENT = r"(?m)(?:^|[ \t])(?:#|//).*"


def is_http_only(repository: Repository, files: Iterable[str]) -> bool:
    texts = [re.sub(_COMMENT, "", repository.text(file)) for file in files]
    return any(re.search(_HTTP, text) for text in texts) and not any(re.search(_STDIO, text) for text in texts)
