"""Paths as GitHub wants them: from the repository's root."""

import posixpath
import re
from functools import lru_cache

STDIN = "-"


@lru_cache(maxsize=1024)
def in_repository(file: str, folder: str) -> str | None:
    """None for standard input, and for a file outside the repository."""
    path = posixpath.normpath(posixpath.join(folder, file))
    if file == STDIN or f"{path}/".startswith(("/", "../")) or re.match("[A-Za-z]:/", file):
        return None
    return path
