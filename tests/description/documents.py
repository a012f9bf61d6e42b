"""Building documents for tests."""

from mcp_gate import mcpdesc

R24, R03, R06, R11, R26 = "2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"
SCHEMA_URI = "https://mcpdesc.org/schema/mcp-description/0.8.0.json"
DRAFT_7 = "http://json-schema.org/draft-07/schema#"
TEXT = {"type": "text", "text": "Done."}


def document(*revisions, **members):
    header = {"$schema": SCHEMA_URI, "mcpdesc": "0.8.0", "info": {"name": "notes", "version": "1.0.0"}}
    return {**header, "protocolVersions": list(revisions or [R11]), **members}


def schema(**properties):
    return {"type": "object", "properties": properties}


def tool(name="list_notes", **members):
    return {"name": name, "inputSchema": {"type": "object"}, **members}


def with_tool(*revisions, **members):
    return document(*revisions, tools=[tool(**members)])


def call(arguments=None, *content, **result):
    return {"input": arguments or {}, "result": {"content": list(content), **result}}


def reference(name, namespace="schemas"):
    return {"$componentRef": f"#/components/{namespace}/{name}"}


def found(value, specification="0.8.0"):
    """Each diagnostic as `code path/to/member`, sorted."""
    diagnostics = mcpdesc.validate(value, specification).diagnostics
    return sorted(f"{diagnostic.code} {'/'.join(map(str, diagnostic.path))}".strip() for diagnostic in diagnostics)


def complete():
    """A well-formed document that uses every member of the format."""
    uri, meta, scope = "https://notes.example/a", {"com.example/key": 1}, [R11]
    icons = [{"src": uri, "mimeType": "image/png", "sizes": ["any"], "theme": "dark"}]
    notes = {"audience": ["user"], "priority": 0.5, "lastModified": "2026-01-01T00:00:00Z"}
    hints = {"title": "List", "readOnlyHint": True, "destructiveHint": False, "idempotentHint": True}
    labels = {"title": "Title", "description": "Words."}
    options = [{"const": "a", "title": "A"}]
    form = {
        **schema(
            text={"type": "string", **labels, "minLength": 1, "maxLength": 9, "format": "date", "default": "a"},
            count={"type": "integer", "minimum": 1, "maximum": 9, "default": 2},
            flag={"type": "boolean", "default": True},
            one={"type": "string", "enum": ["a"], "enumNames": ["A"], "default": "a"},
            titled={"type": "string", "oneOf": options},
            many={"type": "array", "items": {"type": "string", "enum": ["a"]}, "minItems": 0, "maxItems": 1},
            more={"type": "array", "items": {"anyOf": options}, "default": ["a"]},
        ),
        "required": ["flag"],
        "$schema": DRAFT_7,
    }
    contents = [{"uri": uri, "text": "Hi", "mimeType": "text/plain", "_meta": meta}, {"uri": uri, "blob": "SGk="}]
    blocks = [
        {**TEXT, "annotations": notes, "_meta": meta},
        {"type": "image", "data": "", "mimeType": "image/png"},
        {"type": "resource", "resource": contents[0]},
        {"type": "resource_link", "uri": uri, "name": "a", **labels, "mimeType": "a/b", "size": 2, "icons": icons},
    ]
    read = {"contents": contents, "ttlMs": 0, "cacheScope": "public", "resultType": "complete", "_meta": meta}
    completion = {
        "argument": {"name": "id", "value": "a"},
        "context": {"arguments": {"other": "b"}},
        "result": {"completion": {"values": ["ab"], "total": 1, "hasMore": False}},
    }
    sampled = [
        {"type": "tool_use", "id": "1", "name": "a", "input": {}},
        {"type": "tool_result", "toolUseId": "1", "content": [TEXT], "isError": False},
    ]
    sampling = {
        "messages": [{"role": "user", "content": TEXT}, {"role": "assistant", "content": sampled}],
        "maxTokens": 1,
        "systemPrompt": "",
        "temperature": 0,
        "stopSequences": ["."],
        "includeContext": "none",
        "metadata": {},
        "modelPreferences": {
            "hints": [{"name": "a"}],
            "costPriority": 0,
            "speedPriority": 1,
            "intelligencePriority": 1,
        },
        "tools": [tool(**labels, annotations=hints)],
        "toolChoice": {"mode": "auto"},
    }
    steps = [
        {
            "type": "elicitation",
            "declaration": "ask",
            "request": {"mode": "form", "message": "Sure?", "requestedSchema": schema(flag={"type": "boolean"})},
            "response": {"action": "accept", "content": {"flag": True}},
        },
        {
            "type": "elicitation",
            "request": {"mode": "url", "message": "Go", "url": uri},
            "response": {"action": "cancel"},
        },
        {
            "type": "sampling",
            "request": sampling,
            "response": {"role": "assistant", "content": TEXT, "model": "m", "stopReason": "endTurn"},
        },
        {"type": "roots", "request": {}, "response": {"roots": [{"uri": "file:///notes", "name": "notes"}]}},
    ]
    outcomes = {"when": "Always", "onDecline": "Stops", "onCancel": "Stops", "protocolVersions": scope}
    asks = [
        {"name": "ask", "mode": "form", "message": "Sure?", "requestedSchema": form, **outcomes},
        {"name": "go", "mode": "url", "message": "Go", "url": uri},
        {"name": "shared", "mode": "form", "message": "Sure?", "requestedSchema": reference("Empty")},
    ]
    needs = {"roots": {"listChanged": True}, "experimental": {"a": {}}, "extensions": {"com.example/a": {}}}
    item = {
        **labels,
        "icons": icons,
        "deprecated": False,
        "tags": ["notes"],
        "protocolVersions": scope,
        "_meta": meta,
        "security": [{"oauth": ["read"]}],
        "clientRequirements": needs,
        "elicitations": asks[1:2],
    }
    flow = {"authorizationUrl": uri, "tokenUrl": uri, "refreshUrl": uri, "scopes": {"read": "Read"}}
    prompt_example = {
        "arguments": {"id": "a"},
        "result": {"description": "", "messages": [{"role": "user", "content": TEXT}]},
    }
    return document(
        R11,
        R26,
        info={
            "name": "notes",
            "version": "1",
            "id": "notes",
            **labels,
            "websiteUrl": uri,
            "icons": icons,
            "contact": {"name": "Team", "url": uri, "email": "team@notes.example"},
            "license": {"name": "MIT", "url": uri},
        },
        instructions="Use it.",
        transports=[
            {"type": "stdio", "command": "notes", "args": ["-v"], "env": {"A": "b"}, "protocolVersions": scope},
            {"type": "streamable-http", "url": uri, "security": [{}]},
            {"type": "sse", "url": uri},
        ],
        securitySchemes={
            "bearer": {"type": "http", "scheme": "bearer", "bearerFormat": "JWT", "description": ""},
            "key": {"type": "apiKey", "name": "X-Key", "in": "header"},
            "oauth": {"type": "oauth2", "flows": {"authorizationCode": flow, "implicit": flow}},
            "robot": {"type": "oauth2", "flows": {"clientCredentials": flow, "password": flow}},
            "oidc": {"type": "openIdConnect", "openIdConnectUrl": uri},
        },
        security=[{"bearer": []}],
        capabilities=[
            {
                "protocolVersions": scope,
                "completions": {},
                "logging": {},
                "experimental": {},
                "tools": {"listChanged": True},
                "prompts": {"listChanged": True},
                "resources": {"listChanged": True, "subscribe": True},
                "tasks": {"list": {}, "cancel": {}, "requests": {"tools": {"call": {}}}},
                "extensions": {"com.example/a": {}},
            }
        ],
        tools=[
            tool(
                **{**item, "elicitations": asks},
                outputSchema=reference("Empty"),
                annotations={**hints, "openWorldHint": False},
                execution={"taskSupport": "optional"},
                examples={
                    "a": call({}, *blocks, structuredContent={}, isError=False),
                    "b": reference("A", "toolExamples"),
                },
                interactionExamples={"a": {**call(), "steps": steps}},
            )
        ],
        resources=[
            {"uri": uri, "name": "a", **item, "mimeType": "text/plain", "size": 2, "annotations": notes}
            | {"examples": {"a": {"result": read}}}
        ],
        resourceTemplates=[
            {"uriTemplate": "https://notes.example/{id}", "name": "a", **item, "mimeType": "a/b", "annotations": notes}
            | {"examples": {"a": {"uri": uri, "result": read}}, "completionExamples": {"a": completion}}
        ],
        prompts=[
            {"name": "a", **item, "arguments": [{"name": "id", **labels, "required": True}]}
            | {"examples": {"a": prompt_example}, "completionExamples": {"a": completion}}
        ],
        tags=[{"name": "notes", "description": ""}],
        components={
            "schemas": {"Empty": schema(), "Alias": reference("Empty")},
            "toolExamples": {"A": call()},
            "resourceExamples": {"A": {"result": {"contents": contents[:1]}}},
            "resourceTemplateExamples": {"A": {"uri": uri, "result": {"contents": contents[:1]}}},
            "promptExamples": {"A": {"result": {"messages": []}}},
        },
    )
