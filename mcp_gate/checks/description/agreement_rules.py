"""Whether a captured server is what its MCP Description says."""

from mcp_gate.checks.description.evidence import Agreement
from mcp_gate.checks.description.validity_rules import SPECIFICATION
from mcp_gate.model.rules import Verdicts, rule
from mcp_gate.model.severity import Severity


@rule(
    "DESC-020",
    Severity.HIGH,
    summary="A server offers a tool, prompt or resource that its MCP Description leaves out.",
    why="Whoever approved the server by its description has not seen this item, and a model can still use it.",
    example="The server lists `purge_notes`, and notes.mcpdesc.yaml has no such tool.",
    fix="Describe the item, or remove it from the server. `mcp-gate describe` writes a document from a capture.",
    concern="unreviewed-change",
    cites=[SPECIFICATION],
)
def undocumented_item(agreement: Agreement) -> Verdicts:
    return agreement.undocumented


@rule(
    "DESC-021",
    Severity.HIGH,
    summary="An MCP Description has a tool, prompt or resource that the server does not offer.",
    why="Whatever was built from the description fails when it asks for the item.",
    example="notes.mcpdesc.yaml has the tool `export_notes`, and the server does not list it.",
    fix="Restore the item, or remove it from the description. If only some callers are shown it, capture the "
    "server as one of them.",
    concern="documentation",
    cites=[SPECIFICATION],
)
def described_item_missing(agreement: Agreement) -> Verdicts:
    return agreement.missing


@rule(
    "DESC-022",
    Severity.HIGH,
    summary="A server's tool, prompt or resource differs from its MCP Description.",
    why="Reviewers read the description and models read the server, so what was approved is not what runs.",
    example="The description gives `search` the argument `query`, and the server calls it `q`.",
    fix="Change whichever is wrong. `mcp-gate describe` shows what the server says, in the description's format.",
    concern="unreviewed-change",
    cites=[SPECIFICATION],
)
def described_item_differs(agreement: Agreement) -> Verdicts:
    return agreement.different
