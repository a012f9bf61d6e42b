"""The revisions of MCP, and the two eras that they fall into."""

from enum import StrEnum


class Era(StrEnum):
    # Every request carries its version and capabilities.
    MODERN = "modern"
    # A session opens with `initialize`.
    LEGACY = "legacy"


class Transport(StrEnum):
    STDIO = "stdio"
    HTTP = "http"
    SSE = "sse"
    CARD = "card"


MODERN_VERSION = "2026-07-28"
LEGACY_VERSION = "2025-11-25"
LEGACY_VERSIONS = ("2024-10-07", "2024-11-05", "2025-03-26", "2025-06-18", LEGACY_VERSION)
UNKNOWN_VERSION = "2099-01-01"

VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
CAPABILITIES_KEY = "io.modelcontextprotocol/clientCapabilities"
CLIENT_INFO_KEY = "io.modelcontextprotocol/clientInfo"
SERVER_INFO_KEY = "io.modelcontextprotocol/serverInfo"

# For each list: the method that returns it, and the capability that declares it.
LISTS = {
    "tools": ("tools/list", "tools"),
    "prompts": ("prompts/list", "prompts"),
    "resources": ("resources/list", "resources"),
    "resourceTemplates": ("resources/templates/list", "resources"),
}
