"""Which repository on GitHub holds our action."""

import json
import re
from importlib import metadata

from mcp_gate import __version__

# No owner is guessed: a workflow that named a stranger's repository would run the stranger's code.
PLACEHOLDER = f"OWNER/mcp-gate@v{__version__}"
ACTION = r"[A-Za-z0-9][A-Za-z0-9_-]*/[A-Za-z0-9._-]+@[A-Za-z0-9._/-]+"

_ON_GITHUB = r"(?:https|ssh)://(?:[^/@]*@)?github\.com/([^/]+/[^/]+?)(?:\.git)?/?"


def installed_from() -> str | None:
    """The very commit that we were installed from, if the installer recorded one on GitHub (PEP 610)."""
    try:
        record = json.loads(metadata.distribution("mcp-gate").read_text("direct_url.json") or "{}")
        found = re.fullmatch(_ON_GITHUB, record["url"])
        action = found and f"{found[1]}@{record['vcs_info']['commit_id']}"
    except (metadata.PackageNotFoundError, KeyError, TypeError, ValueError):
        return None
    return action if action and re.fullmatch(ACTION, action) else None
