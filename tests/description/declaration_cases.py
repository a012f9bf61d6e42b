"""Cases for what a document declares. cases.py says how to read one."""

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
from tests.description.parts import (
    FIELD,
    FLAG,
    ICONS,
    LEGACY,
    MCP,
    STDIO,
    URL,
    form,
    header,
    prompt,
    resource,
    under,
)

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

CASES = {**_SCOPES, **_CATALOGUES, **_FEATURES, **_ELICITATIONS, **_META, **_SCHEMAS, **_COMPONENTS}
