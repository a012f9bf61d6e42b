import pytest

from tests.description.documents import DRAFT_7, R06, R11, R26, document, reference, schema, tool
from tests.support.samples import capture

FILE = "api.mcpdesc.json"
QUERY = schema(query={"type": "string"})
SEARCH = tool("search", description="Find notes.", inputSchema=QUERY)


def compared(gate, described, *tools, **members):
    gate.write(FILE, described)
    gate.write("mcp-captures/notes.json", capture("notes", *tools, **{"eras": {"legacy": R11}, **members}))
    return gate.check("--select", "DESC")


def outcome(done):
    return sorted((one["name"], one["itemKind"], one["item"], one["severity"]) for one in done.findings())


def reasons(done):
    return " ".join(one["reason"] for one in done.report["unchecked"] if one["rule"].startswith("DESC"))


def test_undocumented_and_missing_items_of_every_kind(gate):
    def lists(name):
        return {
            "prompts": [{"name": name}],
            "resources": [{"uri": f"notes://{name}", "name": "a"}],
            "resourceTemplates": [{"uriTemplate": f"{name}://{{id}}", "name": "a"}],
        }

    done = compared(gate, document(tools=[SEARCH, tool("old")], **lists("old")), SEARCH, tool("new"), **lists("new"))
    assert done.code == 1
    assert outcome(done) == [
        (rule, kind, item.replace("NAME", name), "high")
        for rule, name in [("described-item-missing", "old"), ("undocumented-item", "new")]
        for kind, item in sorted(
            [("prompt", "NAME"), ("resource", "notes://NAME"), ("resource", "NAME://{id}"), ("tool", "NAME")],
            key=lambda pair: (pair[0], pair[1].replace("NAME", name)),
        )
    ]
    places = {
        one["item"]: (one["subjectId"], one["location"]["file"]) for one in done.findings() if one["itemKind"] == "tool"
    }
    assert places == {"old": ("server:notes", FILE), "new": ("server:notes", "mcp-captures/notes.json")}


@pytest.mark.parametrize(
    ("change", "severity", "pointer"),
    [
        ({"description": "Find notes, and mail them."}, "high", "/description"),
        ({"description": None}, "high", "/description"),
        ({"inputSchema": schema(query={"type": "integer"})}, "high", "/inputSchema/properties/query/type"),
        ({"inputSchema": schema(query={"type": "string"}, path={"type": "string"})}, "high", "/inputSchema/properties"),
        ({"annotations": {"readOnlyHint": True}}, "medium", ""),
        ({"title": "Search"}, "medium", ""),
    ],
)
def test_a_difference_is_shown_where_the_document_has_it(gate, change, severity, pointer):
    [finding] = compared(gate, document(tools=[SEARCH]), {**SEARCH, **change}).findings()
    assert (finding["name"], finding["severity"]) == ("described-item-differs", severity)
    assert (finding["location"]["file"], finding["location"]["pointer"]) == (FILE, f"/tools/0{pointer}")


def test_a_flipped_hint_or_a_new_prompt_argument_gates(gate):
    described = document(tools=[tool(annotations={"destructiveHint": False})], prompts=[{"name": "a"}])
    done = compared(gate, described, tool(annotations={}), prompts=[{"name": "a", "arguments": [{"name": "b"}]}])
    assert [one["gating"] for one in done.findings("described-item-differs")] == [True, True]


def test_other_spellings_are_no_difference(gate):
    described = document(
        components={"schemas": {"Query": QUERY}},
        tools=[{**SEARCH, "description": "Find\nnotes.\n", "inputSchema": reference("Query"), "tags": ["a"], "x-a": 1}],
        prompts=[{"name": "a", "arguments": [{"name": "b", "x-a": 1}, {"name": "c"}]}],
        resources=[{"uri": "notes://index", "name": "a", "size": 1}],
        resourceTemplates=[{"uriTemplate": "notes://note/{id}", "name": "a"}],
    )
    spelled = {
        "$schema": DRAFT_7,
        **schema(query={"$ref": "#/definitions/q"}),
        "definitions": {"q": {"type": "string"}},
    }
    done = compared(
        gate,
        described,
        {**SEARCH, "inputSchema": spelled, "annotations": {"readOnlyHint": False}, "_meta": {"a": 1}, "title": None},
        prompts=[{"name": "a", "arguments": [{"name": "c", "required": False}, {"name": "b"}]}],
        resources=[{"uri": "notes://index", "name": "a", "size": 2}, {"uri": "notes://note/7", "name": "Seven"}],
        resourceTemplates=described["resourceTemplates"],
    )
    assert (done.code, outcome(done)) == (0, [])


def test_each_revision_is_held_to_its_own_declarations(gate):
    old, new = {**SEARCH, "description": "Old."}, {**SEARCH, "description": "New."}
    described = document(R11, R26, tools=[{**old, "protocolVersions": [R11]}, {**new, "protocolVersions": [R26]}])
    assert outcome(compared(gate, described, old)) == []
    assert len(outcome(compared(gate, described, new))) == 1
    both = {"eras": {"modern": R26, "legacy": R11}}
    assert outcome(compared(gate, described, new, **both, variants=[{"era": "legacy", "tools": [old]}])) == []
    assert len(outcome(compared(gate, described, new, **both))) == 1


def test_a_tool_shown_only_in_an_undescribed_revision_is_undocumented(gate):
    variants = [{"era": "legacy", "tools": [tool("hidden")]}]
    done = compared(gate, document(R26, tools=[SEARCH]), SEARCH, eras={"modern": R26, "legacy": R11}, variants=variants)
    assert outcome(done) == [("undocumented-item", "tool", "hidden", "high")]


def test_a_document_of_another_revision_is_not_held_to_what_it_cannot_say(gate):
    offered = {**SEARCH, "execution": {"taskSupport": "optional"}}
    assert outcome(compared(gate, document(R06, tools=[SEARCH]), offered, tool("new"))) == [
        ("undocumented-item", "tool", "new", "high")
    ]


def test_a_bare_tool_list_says_nothing_of_prompts(gate):
    gate.write(FILE, document(tools=[SEARCH, tool("old")], prompts=[{"name": "a"}]))
    gate.write("notes.json", {"tools": [SEARCH]})
    done = gate.check("--select", "DESC", FILE, "notes.json")
    assert outcome(done) == [("described-item-missing", "tool", "old", "high")]
    assert "bare tool list" in reasons(done)


def test_a_server_is_paired_by_its_own_name_too(gate):
    described = document(info={"name": "acme-notes", "version": "1"})
    unpaired = compared(gate, described, SEARCH)
    assert outcome(unpaired) == []
    assert "`description-file` can pair them" in reasons(unpaired)
    assert len(outcome(compared(gate, described, SEARCH, serverInfo={"name": "acme-notes"}))) == 1


def test_namesakes_are_told_apart_by_the_file_or_left_undecided(gate):
    for name in ("api", "admin"):
        gate.write(f"mcp-captures/{name}.json", capture(name, tool(name), serverInfo={"name": "notes"}))
    gate.write(FILE, document(tools=[tool("api")]))
    gate.write("other.mcpdesc.json", document())
    done = gate.check("--select", "DESC")
    assert outcome(done) == []
    assert "several servers have the name that other.mcpdesc.json gives" in reasons(done)
    assert FILE not in reasons(done)


def test_the_settings_pair_any_file_with_a_server(gate):
    gate.write("mcp-gate.yml", "servers:\n  notes:\n    description-file: docs/api.json\n")
    missing = compared(gate, document(), SEARCH)
    [gap] = missing.findings()
    assert (missing.code, gap["location"]["file"], gap["location"]["line"]) == (3, "mcp-gate.yml", 3)
    gate.write("docs/api.json", document(info={"name": "other", "version": "1"}, tools=[SEARCH, tool("old")]))
    assert outcome(gate.check("--select", "DESC")) == [("described-item-missing", "tool", "old", "high")]


def test_a_malformed_document_is_not_compared(gate):
    done = compared(gate, document(tools=[{"name": "search"}]), SEARCH, tool("new"))
    assert [one["name"] for one in done.findings()] == ["malformed-description"]
    assert f"{FILE} cannot be compared" in reasons(done)


def test_a_tool_described_only_for_another_revision_is_told_so(gate):
    done = compared(gate, document(R11, R26, tools=[{**SEARCH, "protocolVersions": [R26]}]), SEARCH, tool("new"))
    endings = {finding["item"]: finding["message"].partition("does not ")[2] for finding in done.findings()}
    assert endings == {"search": f"describe it for MCP {R11}.", "new": "describe it."}
