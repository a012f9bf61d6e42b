"""Parts of documents, and of what is expected of them."""

from tests.description.documents import (
    TEXT,
    call,
    document,
    schema,
)

URL = "https://notes.example/a"
LEGACY = "legacy-protocol-validation-incomplete protocolVersions"
FIELD = "field-not-supported-by-version"
MCP = "io.modelcontextprotocol/"
STDIO = {"type": "stdio", "command": "notes"}
FLAG = schema(flag={"type": "boolean"})
AUDIO = {"type": "audio", "data": "", "mimeType": "audio/wav"}
LINK = {"type": "resource_link", "uri": URL, "name": "a"}
ICONS = [{"src": URL}]
STRAY = {"id": 1, "task": {}}


def under(prefix, *expectations):
    return [f"{code} {prefix}/{path}".rstrip("/") for code, _, path in (line.partition(" ") for line in expectations)]


def form(requested, **members):
    return {"name": "ask", "mode": "form", "message": "Sure?", "requestedSchema": requested, **members}


def read(**result):
    return {"result": {"contents": [{"uri": URL, "text": "Hi"}], **result}}


def resource(*revisions, **members):
    return document(*revisions, resources=[{"uri": URL, "name": "a", **members}])


def template(text, *revisions, **members):
    return document(*revisions, resourceTemplates=[{"uriTemplate": text, "name": "a", **members}])


def prompt(*revisions, **members):
    arguments = [{"name": "topic", "required": True}, {"name": "tone"}]
    return document(*revisions, prompts=[{"name": "a", "arguments": arguments, **members}])


def completion(name, *context, **result):
    example = {"argument": {"name": name, "value": ""}, "result": {"completion": {"values": []}, **result}}
    return {"a": example | ({"context": {"arguments": dict.fromkeys(context, "")}} if context else {})}


def interaction(*steps, **result):
    return {"a": {**call(**result), "steps": list(steps)}}


def ask(request=None, **response):
    request = request or {"mode": "form", "requestedSchema": FLAG}
    return {
        "type": "elicitation",
        "request": {"message": "Sure?", **request},
        "response": {"action": "accept", **response},
    }


def sample(**request):
    return {
        "type": "sampling",
        "request": {"messages": [{"role": "user", "content": TEXT}], "maxTokens": 1, **request},
        "response": {"role": "assistant", "content": TEXT, "model": "m"},
    }


def roots(uri="file:///notes"):
    return {"type": "roots", "request": {}, "response": {"roots": [{"uri": uri}]}}


def header(name, kind="string"):
    return {"type": kind, "x-mcp-header": name}
