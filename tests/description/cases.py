"""For each semantic code, documents and every diagnostic that they must get.

An expectation is `code path`, once for each time that it is reported. A document with none is valid.
"""

from tests.description.documents import (
    DRAFT_7,
    R03,
    R06,
    R11,
    R24,
    R26,
    TEXT,
    call,
    document,
    reference,
    schema,
    tool,
    with_tool,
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


_SCOPES = {
    "a scope beyond its parent's": (
        document(
            transports=[{**STDIO, "protocolVersions": [R11, R26]}],
            capabilities=[{"protocolVersions": [R06, R26]}],
            tools=[tool(protocolVersions=[R26], elicitations=[form(FLAG, protocolVersions=[R11])])],
        ),
        [
            f"protocol-scope-outside-parent {holder}/protocolVersions"
            for holder in ("transports/0", "capabilities/0", "capabilities/0", "tools/0", "tools/0/elicitations/0")
        ],
    ),
    "revisions with no transport": (
        document(R06, R11, R26, transports=[{**STDIO, "protocolVersions": [R11]}]),
        ["transport-coverage-gap protocolVersions"] * 2,
    ),
    "no transports at all": (document(R06, R11, R26), []),
    "overlapping capabilities": (
        document(capabilities=[{}, {}, {}]),
        [f"capability-scope-overlap capabilities/{index}/protocolVersions" for index in (0, 0, 1)],
    ),
    "overlapping items": (
        document(tools=[tool()] * 3, resources=[{"uri": URL, "name": name} for name in "ab"]),
        [f"primitive-scope-overlap {at}/protocolVersions" for at in ("tools/1", "tools/2", "tools/2", "resources/1")],
    ),
    "one name in separate revisions or lists": (
        document(R11, R26, tools=[tool("a", protocolVersions=[one]) for one in (R11, R26)], prompts=[{"name": "a"}]),
        [],
    ),
    "legacy revisions": (document(R24, R03), [LEGACY]),
}

_CATALOGUES = {
    "security": (
        document(
            securitySchemes={
                "key": {"type": "apiKey", "name": "k", "in": "query"},
                "oauth": {"type": "oauth2", "flows": {"password": {"tokenUrl": URL, "scopes": {"read": ""}}, "x-a": 1}},
                "oidc": {"type": "openIdConnect", "openIdConnectUrl": URL},
            },
            security=[{"key": []}, {"nobody": []}],
            transports=[{**STDIO, "security": [{"key": ["read"]}]}],
            tools=[tool(security=[{"oauth": ["read", "write"], "oidc": ["email"]}])],
        ),
        [
            "unknown-security-scheme security/1/nobody",
            "non-oauth-scope-misuse transports/0/security/0/key",
            *under("tools/0/security/0", "uncatalogued-oauth-scope oauth/1", "uncatalogued-oauth-scope oidc/0"),
        ],
    ),
    "tags": (
        document(tags=[{"name": "a"}, {"name": "a"}], tools=[tool(tags=["a", "b"])]),
        ["duplicate-root-tag tags/1/name", "unknown-tag-reference tools/0/tags/1"],
    ),
    "tags with no catalogue": (with_tool(tags=["b"]), []),
}

_FEATURES = {
    "a tool's members before their time": (
        with_tool(R24, R03, R06, title="", annotations={}, icons=ICONS, _meta={}, outputSchema=schema()),
        [
            LEGACY,
            *(f"{FIELD} tools/0/{m}" for m in ["annotations", *["title", "_meta", "outputSchema"] * 2, *["icons"] * 3]),
        ],
    ),
    "execution": (with_tool(R06, R11, R26, execution={}), [f"{FIELD} tools/0/execution"] * 2),
    "info in any revision": (document(R06, info={"name": "a", "version": "1", "icons": ICONS}), []),
    "an argument's title": (
        prompt(R03, arguments=[{"name": "a", "title": ""}]),
        [LEGACY, f"{FIELD} prompts/0/arguments/0/title"],
    ),
    "lastModified": (
        resource(R03, R06, annotations={"lastModified": ""}),
        [LEGACY, "resource-annotation-not-supported-by-version resources/0/annotations/lastModified"],
    ),
    "transports": (
        document(R24, R03, R11, transports=[{"type": "streamable-http", "url": URL}, {"type": "sse", "url": URL}]),
        [
            LEGACY,
            "transport-not-supported-by-version transports/0/type",
            *["legacy-sse-for-modern-version transports/1/type"] * 2,
        ],
    ),
    "capabilities": (
        document(R24, R11, R26, capabilities=[{"completions": {}, "tasks": {}, "logging": {}}]),
        [
            LEGACY,
            *under("capabilities/0", f"{FIELD} completions", f"{FIELD} tasks"),
            *under("capabilities/0", "tasks-core-not-valid-in-2026 tasks", "logging-deprecated-in-2026 logging"),
        ],
    ),
    "extensions": (
        document(R06, R11, capabilities=[{"extensions": {f"{MCP}ui": {}, "dev.MCP/a": {}, "mcp.example/a": {}}}]),
        under(
            "capabilities/0/extensions",
            *["extensions-not-supported-by-version"] * 2,
            "unknown-reserved-extension-identifier dev.MCP/a",
        ),
    ),
    "client requirements": (
        with_tool(
            R06,
            R11,
            R26,
            clientRequirements={
                "roots": {"listChanged": "yes"},
                "sampling": {"context": {}, "other": {}},
                "tasks": {"requests": {"sampling": {"createMessage": True}}},
                "extensions": {f"{MCP}new": {}},
                "telepathy": {},
                "x-own": 1,
            },
        ),
        under(
            "tools/0/clientRequirements",
            *["invalid-client-requirement-value roots/listChanged"] * 2,
            "invalid-client-requirement-value tasks/requests/sampling/createMessage",
            "client-requirement-version-mismatch roots/listChanged",
            *[f"client-requirement-version-mismatch {path}" for path in ("sampling/other", "tasks", "extensions")] * 2,
            *(f"deprecated-client-requirement {path}" for path in ("roots", "sampling", *["sampling/context"] * 2)),
            f"unknown-reserved-extension-identifier extensions/{MCP}new",
        ),
    ),
    "elicitation required too early": (
        with_tool(R03, R06, clientRequirements={"elicitation": {"anything": 1}}),
        [LEGACY, "client-requirement-version-mismatch tools/0/clientRequirements/elicitation"],
    ),
}

_ELICITATIONS = {
    "elicitations in 2025-06-18": (
        with_tool(
            R06,
            R11,
            elicitations=[
                {"name": "ask", "mode": "url", "message": "Go"},
                form(
                    schema(
                        a={"type": "string", "oneOf": []},
                        b={"type": "number", "default": 1},
                        c={"type": "boolean", "default": True},
                    )
                    | {"$schema": DRAFT_7}
                ),
            ],
        ),
        [
            *under("tools/0/elicitations", "elicitation-mode-not-supported-by-version 0/mode"),
            *under("tools/0/elicitations", "duplicate-elicitation-name 1/name"),
            *(
                f"elicitation-form-schema-version-mismatch tools/0/elicitations/1/requestedSchema/{path}"
                for path in ("$schema", "properties/a", "properties/b/default")
            ),
        ],
    ),
    "a form that contradicts itself": (
        with_tool(
            R11,
            R26,
            elicitations=[
                form(
                    schema(
                        a={"type": "string", "enum": ["x"], "enumNames": [], "default": "y"},
                        b={"type": "array", "items": {"anyOf": [{"const": "x", "title": ""}]}, "default": ["x", "y"]},
                        c={"type": "integer", "minimum": 2, "maximum": 1},
                    )
                    | {"required": ["a", "z"]}
                )
            ],
        ),
        2
        * under(
            "tools/0/elicitations/0/requestedSchema",
            "elicitation-form-required-property-unknown required/1",
            "elicitation-form-enum-names-mismatch properties/a/enumNames",
            *(f"elicitation-form-default-outside-enum properties/{name}/default" for name in "ab"),
            "elicitation-form-invalid-range properties/c/minimum",
        ),
    ),
}

_META = {
    "reserved keys on an item": (
        with_tool(R11, R26, _meta={"progressToken": 1, f"{MCP}serverInfo": {}, "baggage": "", "mcp.dev/a": 1}),
        under(
            "tools/0/_meta",
            *["meta-reserved-key-context progressToken"] * 2,
            f"meta-reserved-key-context {MCP}serverInfo",
            f"meta-unknown-reserved-key {MCP}serverInfo",
            "meta-reserved-key-value baggage",
        ),
    ),
    "the reserved prefixes of 2025-06-18": (
        with_tool(R06, _meta={"mcp.dev/a": 1, f"{MCP}a": 1}),
        ["meta-unknown-reserved-key tools/0/_meta/mcp.dev/a"],
    ),
    "reserved keys in a result": (
        with_tool(
            examples={
                "good": call(_meta={f"{MCP}related-task": {"taskId": "1"}}),
                "bad": call({}, {**TEXT, "_meta": {"progressToken": 1}}, _meta={f"{MCP}related-task": {}}),
            }
        ),
        under(
            "tools/0/examples/bad/result",
            f"meta-reserved-key-value _meta/{MCP}related-task",
            "meta-reserved-key-context content/0/_meta/progressToken",
        ),
    ),
}

_SCHEMAS = {
    "a legacy schema's shape": (
        with_tool(R06, inputSchema={**schema(a=True, b={"type": "nonsense"}), "required": "a", "$schema": DRAFT_7}),
        under(
            "tools/0/inputSchema",
            *(f"invalid-legacy-tool-schema-shape {path}" for path in ("properties/a", "required")),
            f"{FIELD} $schema",
        ),
    ),
    "an output that is no object": (
        with_tool(R11, R26, outputSchema={"type": "array"}),
        [f"{FIELD} tools/0/outputSchema/type"],
    ),
    "another dialect": (
        with_tool(inputSchema={**schema(), "$schema": "http://json-schema.org/draft-04/schema#"}),
        ["unsupported-tool-schema-dialect tools/0/inputSchema/$schema"],
    ),
    "an invalid schema": (
        with_tool(inputSchema=schema(a={"type": "text"}, b={"$ref": URL}), outputSchema=schema(a={"$ref": "#/b"})),
        under("tools/0", "invalid-tool-schema inputSchema", "invalid-tool-schema outputSchema"),
    ),
    "a remote schema": (
        with_tool(inputSchema=schema(a={"$ref": URL}), examples={"a": call({"a": 1})}),
        under(
            "tools/0",
            "unresolved-external-tool-schema-reference inputSchema",
            "incomplete-tool-example-validation examples/a/input",
        ),
    ),
    "headers": (
        with_tool(
            R26,
            inputSchema=schema(
                a=schema(deep=header("Region")),
                b=header("region"),
                c=header("two words", "number"),
                d={"items": header("Rate", "number")},
            ),
        ),
        under(
            "tools/0/inputSchema/properties",
            "duplicate-x-mcp-header b/x-mcp-header",
            *(f"invalid-x-mcp-header {path}/x-mcp-header" for path in ("c", "d/items", "d/items")),
        ),
    ),
    "a header before 2026": (
        with_tool(R06, R11, R26, inputSchema=schema(a=header("Region"))),
        [f"{FIELD} tools/0/inputSchema"] * 2,
    ),
}

_COMPONENTS = {
    "broken references": (
        document(
            components={"schemas": {"A": reference("B"), "B": reference("A")}},
            tools=[
                tool(inputSchema=reference("A"), outputSchema=reference("C"), execution={}, protocolVersions=[R26]),
                tool("b", examples={"a": reference("A")}),
            ],
            prompts=[{"name": "a", "examples": {"a": {"arguments": {"b": ""}, "result": {"messages": []}}}}],
        ),
        [
            *(f"component-reference-cycle {at}" for at in ("components/schemas/A", "components/schemas/B")),
            "component-reference-cycle tools/0/inputSchema",
            "missing-component-reference-target tools/0/outputSchema",
            "wrong-component-reference-namespace tools/1/examples/a",
            "prompt-example-unknown-argument prompts/0/examples/a/arguments/b",
        ],
    ),
    "a component that does not suit its place": (
        document(components={"schemas": {"A": {"type": "array"}}}, tools=[tool(inputSchema=reference("A"))]),
        ["schema-validation tools/0/inputSchema/type"],
    ),
    "an unused component": (document(components={"schemas": {"A": {"type": "nonsense"}}}), []),
}

_TOOL_EXAMPLES = {
    "a result with too much or too little": (
        with_tool(outputSchema=schema(), examples={"a": call(**STRAY), "b": call(isError=True, structuredContent={})}),
        under(
            "tools/0/examples",
            "tool-example-json-rpc-envelope a/result/id",
            "incomplete-tool-example-result a/result/task",
            "missing-tool-example-structured-content a/result/structuredContent",
            "structured-tool-error-example b/result/structuredContent",
        ),
    ),
    "a result for two eras": (
        with_tool(R11, R26, examples={"a": call(), "b": call(resultType="complete", structuredContent=[])}),
        [
            f"tool-example-result-version-mismatch tools/0/examples/{path}"
            for path in ("a/result/resultType", "b/result/resultType", "b/result/structuredContent")
        ],
    ),
    "content before its time": (
        with_tool(R24, examples={"a": call({}, AUDIO, {**LINK, "icons": ICONS}, {**TEXT, "_meta": {}}, _meta={})}),
        [
            LEGACY,
            "incomplete-tool-example-validation tools/0/examples/a/input",
            *(
                f"tool-example-content-version-mismatch tools/0/examples/a/result/content/{path}"
                for path in ("0/type", "1/type", "1/icons", "2/_meta")
            ),
        ],
    ),
    "values against schemas, old and new": (
        with_tool(
            R06,
            R11,
            inputSchema={**FLAG, "required": ["flag"], "additionalProperties": False},
            outputSchema=FLAG,
            examples={"a": call({"other": 1}, structuredContent={"flag": 1})},
        ),
        under(
            "tools/0/examples/a",
            *(f"incomplete-tool-example-validation {path}" for path in ("input", "result/structuredContent")),
            *(f"tool-example-schema-mismatch {path}" for path in ("input", "input/flag", "input/other")),
            "tool-example-schema-mismatch result/structuredContent",
        ),
    ),
}

_RESOURCE_EXAMPLES = {
    "a read for two eras": (
        resource(R11, R26, examples={"a": read(ttlMs=1, **STRAY)}),
        under(
            "resources/0/examples/a/result",
            "resource-example-json-rpc-envelope id",
            "incomplete-resource-example-result task",
            "resource-example-result-version-mismatch resultType",
            *(f"resource-example-cache-fields-version-mismatch {member}" for member in ("ttlMs", "cacheScope")),
        ),
    ),
    "a read with early metadata": (
        resource(R03, examples={"a": read(_meta={}, contents=[{"uri": URL, "text": "", "_meta": {}}])}),
        [
            LEGACY,
            "resource-example-result-version-mismatch resources/0/examples/a/result/_meta",
            "resource-example-content-version-mismatch resources/0/examples/a/result/contents/0/_meta",
        ],
    ),
    "contents against their declaration": (
        resource(
            mimeType="text/plain",
            size=2,
            examples={
                "a": read(contents=[{"uri": f"{URL}/b", "blob": blob} for blob in ("SGk=", "SGl=", "SGk", "SG k=")]),
                "b": read(contents=[{"uri": URL, "text": "é"}, {"uri": URL, "blob": "SA==", "mimeType": "a/b"}]),
            },
        ),
        under(
            "resources/0/examples",
            *(f"invalid-resource-example-base64 a/result/contents/{index}/blob" for index in (1, 2, 3)),
            "resource-example-requested-uri-not-returned a/result/contents",
            "resource-example-mime-type-mismatch b/result/contents/1/mimeType",
            "resource-example-size-mismatch b/result/contents/1",
        ),
    ),
    "an expansion": (template("https://notes.example/{id}", examples={"a": {"uri": URL, **read()}}), []),
    "no expansion": (
        template("https://{host}", examples={"a": {"uri": URL, **read()}}),
        ["resource-template-example-invalid-expansion resourceTemplates/0/examples/a/uri"],
    ),
    "no template": (
        template("notes://{id", examples={"a": {"uri": URL, **read()}}, completionExamples=completion("other")),
        [
            f"resource-template-{kind}-invalid-template resourceTemplates/0/uriTemplate"
            for kind in ("example", "completion-example")
        ],
    ),
    "no template, and no example": (template("notes://{id"), []),
}

_PROMPT_EXAMPLES = {
    "a prompt's example": (
        prompt(
            R03,
            examples={
                "a": {
                    "arguments": {"mood": ""},
                    "result": {"messages": [{"role": "user", "content": LINK}], "_meta": {"progressToken": 1}, **STRAY},
                }
            },
        ),
        [
            LEGACY,
            *under(
                "prompts/0/examples/a",
                "prompt-example-unknown-argument arguments/mood",
                "prompt-example-missing-required-argument arguments/topic",
                "prompt-example-json-rpc-envelope result/id",
                "incomplete-prompt-example-result result/task",
                "prompt-example-result-version-mismatch result/_meta",
                "prompt-example-content-version-mismatch result/messages/0/content/type",
            ),
        ],
    ),
    "a completion in every revision": (
        prompt(R24, R03, R26, completionExamples=completion("topic", "tone", **STRAY)),
        [
            LEGACY,
            *under(
                "prompts/0/completionExamples/a",
                "completion-example-version-mismatch",
                "completion-example-context-version-mismatch context",
                "completion-example-result-version-mismatch result/resultType",
                *["completion-example-json-rpc-envelope result/id", "incomplete-completion-example-result result/task"]
                * 2,
            ),
        ],
    ),
    "completing an unknown argument": (
        prompt(completionExamples=completion("mood", "mood", "tone")),
        under(
            "prompts/0/completionExamples/a",
            "prompt-completion-example-unknown-argument argument/name",
            "prompt-completion-example-context-unknown-argument context/arguments/mood",
            "completion-example-duplicate-target-context context/arguments/mood",
        ),
    ),
    "completing an unknown variable": (
        template("notes://{id:3}{?tag*,q}", completionExamples=completion("name", "id", "tag", "page")),
        under(
            "resourceTemplates/0/completionExamples/a",
            "resource-template-completion-example-unknown-variable argument/name",
            "resource-template-completion-example-context-unknown-variable context/arguments/page",
        ),
    ),
}

_VISIT = {"mode": "url", "url": URL}
_INTERACTIONS = {
    "steps before their time": (
        with_tool(R03, interactionExamples=interaction(ask(_VISIT), sample(toolChoice={"mode": "auto"}), id=1)),
        [
            LEGACY,
            *under(
                "tools/0/interactionExamples/a",
                "incomplete-tool-example-validation input",
                "tool-example-json-rpc-envelope result/id",
                *(
                    f"interaction-example-version-mismatch steps/{path}"
                    for path in ("0/type", "0/request/mode", "1/request/toolChoice")
                ),
            ),
        ],
    ),
    "steps against declarations": (
        with_tool(
            elicitations=[
                form(schema()),
                {"name": "fixed", "mode": "url", "message": "Go", "url": f"{URL}/b"},
                {"name": "open", "mode": "url", "message": "Go"},
            ],
            interactionExamples=interaction(
                *(ask(_VISIT) | {"declaration": name} for name in ("nothing", "ask", "fixed", "open")),
                *(ask(action="cancel") | {"declaration": name} for name in ("ask", "open")),
            ),
        ),
        under(
            "tools/0/interactionExamples/a/steps",
            "unknown-elicitation-declaration 0/declaration",
            *(
                f"interaction-example-elicitation-declaration-mismatch {step}/request/{member}"
                for step, member in [
                    (1, "mode"),
                    (2, "url"),
                    (4, "requestedSchema"),
                    (5, "mode"),
                    (5, "requestedSchema"),
                ]
            ),
        ),
    ),
    "responses": (
        with_tool(
            interactionExamples=interaction(
                ask(), ask(_VISIT, content={}), ask(content={"flag": "yes"}), ask(content={"flag": True}), roots(URL)
            )
        ),
        under(
            "tools/0/interactionExamples/a/steps",
            *(f"interaction-example-elicitation-response-mismatch {step}/response/content" for step in (0, 1)),
            "interaction-example-elicitation-content-schema-mismatch 2/response/content",
            "interaction-example-roots-uri 4/response/roots/0/uri",
        ),
    ),
    "steps against client requirements": (
        with_tool(
            clientRequirements={"sampling": {}, "elicitation": {}},
            interactionExamples=interaction(
                roots(), sample(tools=[tool()], includeContext="thisServer"), ask(_VISIT), ask(action="decline")
            ),
        ),
        [
            f"interaction-example-client-requirements-contradiction tools/0/interactionExamples/a/steps/{path}"
            for path in ("0/type", "1/request/tools", "1/request/includeContext", "2/request/mode")
        ],
    ),
}

CASES = {
    **_SCOPES,
    **_CATALOGUES,
    **_FEATURES,
    **_ELICITATIONS,
    **_META,
    **_SCHEMAS,
    **_COMPONENTS,
    **_TOOL_EXAMPLES,
    **_RESOURCE_EXAMPLES,
    **_PROMPT_EXAMPLES,
    **_INTERACTIONS,
}
