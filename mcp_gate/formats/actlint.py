"""actlint's manifest: a tool list in which `readOnlyHint: true` is spelled `readOnly: {"state": "true"}`."""

from typing import Any

from mcp_gate.model.documents import DocPath, Document, Extent

_HINTS = {name: f"{name}Hint" for name in ("readOnly", "destructive", "idempotent", "openWorld")}
_THEIR_NAMES: dict[str | int, str] = {ours: theirs for theirs, ours in _HINTS.items()}


def is_actlint_manifest(value: Any) -> bool:
    return isinstance(value, dict) and "capturedAt" in value and isinstance(value.get("source"), dict)


def with_plain_hints(manifest: Document) -> Document:
    """The manifest with its hints as the server sent them, still placed where the manifest has them."""

    def locate(path: DocPath) -> Extent:
        if path[2:3] == ("annotations",) and len(path) == 4:
            path = (*path[:3], _THEIR_NAMES.get(path[3], "unknownHints"))
        return manifest.extent(path)

    value = {**manifest.value, "tools": [_as_sent(tool) for tool in manifest.value["tools"]]}
    return Document(manifest.file, manifest.text, value, locate, quotable=manifest.quotable)


def _as_sent(tool: Any) -> Any:
    declared = tool.get("annotations") if isinstance(tool, dict) else None
    if not isinstance(declared, dict):
        return tool
    annotations = {}
    for name, hint in declared.items():
        if name == "unknownHints" and isinstance(hint, dict):
            annotations.update(hint)
        elif name in _HINTS and hint in ({"state": "true"}, {"state": "false"}):
            annotations[_HINTS[name]] = hint["state"] == "true"
        elif hint != {"state": "absent"}:
            annotations[name] = hint
    return {**tool, "annotations": annotations}
