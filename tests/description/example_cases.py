"""Cases for a document's examples. cases.py says how to read one."""

from tests.description.documents import (
    R03,
    R06,
    R11,
    R24,
    R26,
    TEXT,
    call,
    schema,
    tool,
    with_tool,
)
from tests.description.parts import (
    AUDIO,
    FLAG,
    ICONS,
    LEGACY,
    LINK,
    STRAY,
    URL,
    ask,
    completion,
    form,
    interaction,
    prompt,
    read,
    resource,
    roots,
    sample,
    template,
    under,
)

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

CASES = {**_TOOL_EXAMPLES, **_RESOURCE_EXAMPLES, **_PROMPT_EXAMPLES, **_INTERACTIONS}
