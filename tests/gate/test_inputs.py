"""What `check` reads, and how it ends when it cannot."""

import json
import os

import pytest

from tests.support.samples import capture, honest_tool, lying_tool

TOOLS = [honest_tool(), lying_tool()]
MANIFEST = {
    "source": {"kind": "live", "transport": "stdio", "endpoint": "[redacted]"},
    "capturedAt": "2026-01-01T00:00:00.000Z",
    "tools": [{**lying_tool(), "annotations": {"readOnly": {"state": "true"}, "unknownHints": {}}}],
}
FORMS = {
    "result": {"tools": TOOLS},
    "array": TOOLS,
    "envelope": {"jsonrpc": "2.0", "id": 1, "result": {"tools": TOOLS}},
    "manifest": MANIFEST,
    "capture": capture("notes", *TOOLS),
}
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_tool_list_is_judged_on_the_right_line(gate, form):
    gate.write("notes.json", FORMS[form])
    done = gate.check("notes.json")
    [finding] = done.findings("write-as-readonly")
    assert (done.code, finding["subjectId"], finding["item"]) == (1, "server:notes", "delete_note")
    lines = gate.read("notes.json").split("\n")
    assert finding["location"]["line"] == max(n for n, line in enumerate(lines, 1) if '"readOnly' in line)


@pytest.mark.parametrize(
    ("name", "encode"),
    [
        ("notes.json", lambda text: text.encode("utf-8-sig")),
        ("notes.json", lambda text: text.replace("\n", "\r\n").encode("utf-16")),
        ("notes.json", lambda text: text.replace("  ", "\t").rstrip().encode()),
        ("mes données/notes.JSON", str.encode),
    ],
)
def test_files_as_people_save_them(gate, name, encode):
    def seen(done):
        return [(finding["fingerprint"], finding["location"]["line"]) for finding in done.findings()]

    gate.write("clean/notes.json", FORMS["result"])
    gate.write(name, encode(gate.read("clean/notes.json")))
    assert seen(gate.check(name)) == seen(gate.check("clean/notes.json")) != []


def test_standard_input(gate):
    done = gate.check("-", stdin=json.dumps(TOOLS).encode())
    assert [finding["subject"] for finding in done.findings("ACT-001")] == ["stdin"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"tools": [', "cut short"),
        ("", "empty"),
        ({"hello": "world"}, "not a capture"),
        ({"tools": []}, "offers no tools"),
        ({"tools": [0] * 50_001}, "more than 50,000 entries"),
        ({"tools": TOOLS, "nextCursor": "2"}, "only one page"),
        ({"jsonrpc": "2.0", "id": 1, "error": {"code": -32601, "message": "No such method"}}, "No such method"),
        (capture("notes", *TOOLS, version=2), "version 2 of the capture format"),
        (capture("notes", status="failed", reason="it exited with 1"), "it exited with 1"),
        (capture("notes", *TOOLS, prompts=3), "`prompts` is not a list"),
        (capture("notes", *TOOLS, probe={"incomplete": "out of time"}), "out of time"),
    ],
)
def test_what_cannot_be_looked_at_is_exit_3_at_any_threshold(gate, content, cause):
    gate.write("notes.json", content)
    done = gate.check("notes.json", "--fail-on", "never", "--allow-empty")
    assert (done.code, done.report["status"]) == (3, "incomplete")
    assert any(cause in finding["message"] for finding in done.findings("could-not-look"))


def test_one_bad_input_hides_no_other(gate):
    gate.write("notes.json", TOOLS)
    done = gate.check("absent.json", "notes.json", "--write-baseline", "baseline.json")
    assert done.code == 3
    assert done.findings("ACT-001")
    assert not (gate.folder / "baseline.json").exists()


def test_nothing_to_check_is_exit_2_unless_allowed(gate):
    assert (gate.check().code, gate.check().report["status"]) == (2, "empty")
    assert gate.check("--allow-empty").code == 0


def test_two_servers_with_one_name(gate):
    gate.write("a/notes.json", TOOLS)
    gate.write("b/notes.json", TOOLS)
    done = gate.check("a/notes.json", "b/notes.json")
    assert done.code == 2
    assert "a/notes.json and b/notes.json" in done.err


def test_a_file_reached_twice_counts_once(gate):
    gate.write("mcp-captures/notes.json", capture("notes", *TOOLS))
    assert len(gate.check(".", "mcp-captures", "./mcp-captures/notes.json").findings("ACT-001")) == 1


def test_a_named_folder_gives_its_captures_and_no_other_json(gate):
    gate.write("out/notes.json", capture("notes", *TOOLS))
    gate.write("out/package.json", {"tools": TOOLS})
    assert [subject["name"] for subject in gate.check("out").report["subjects"]] == ["notes"]


def test_a_committed_capture_cannot_stand_in_for_a_lost_artifact(gate):
    gate.write("mcp-gate.yml", "servers: {notes: {command: [notes]}}")
    gate.write("mcp-captures/notes.json", capture("notes", honest_tool()))
    assert gate.check().code == 0
    assert gate.check("--captures", "artifacts", "--allow-empty").code == 3
    gate.write("artifacts/other/other.json", capture("other", honest_tool()))
    done = gate.check("--captures", "artifacts")
    assert [(f["subject"], f["location"]["file"]) for f in done.findings("GATE-002")] == [("notes", "mcp-gate.yml")]
    assert gate.check("--captures", "artifacts", "mcp-captures/notes.json").code == 2


def test_checking_one_file_does_not_ask_for_every_server(gate):
    gate.write("mcp-gate.yml", "servers: {notes: {command: [notes]}}")
    gate.write("other.json", [honest_tool()])
    assert (gate.check("other.json").code, gate.check().code) == (0, 3)


@pytest.mark.parametrize(
    ("entry", "members", "code", "words"),
    [
        ("", {"definition": "sha256:0"}, 3, "stale"),
        ("probe: true", {}, 3, "ask to probe"),
        ("", {"status": "skipped", "reason": "TOKEN is not set"}, 3, "not optional"),
        ("optional: true", {"status": "skipped", "reason": "TOKEN is not set"}, 0, "TOKEN is not set"),
    ],
)
def test_a_capture_is_held_to_the_settings(gate, entry, members, code, words):
    gate.write("mcp-gate.yml", f"servers:\n  notes:\n    command: [notes]\n    {entry}\n")
    gate.write("mcp-captures/notes.json", capture("notes", honest_tool(), **members))
    done = gate.check()
    assert done.code == code
    assert any(words in entry["reason"] for entry in done.report["unchecked"])


def test_what_only_another_era_is_shown_is_judged_too(gate):
    gate.write("notes.json", capture("notes", honest_tool(), variants=[{"era": "legacy", "tools": [lying_tool()]}]))
    [finding] = gate.check("notes.json").findings("ACT-001")
    assert finding["location"]["pointer"] == "/variants/0/tools/0/annotations/readOnlyHint"


@posix_only
def test_pipes_devices_and_link_loops_are_refused(gate):
    os.mkfifo(gate.folder / "pipe.json")
    os.symlink("loop.json", gate.folder / "loop.json")
    done = gate.check("pipe.json", "loop.json", "/dev/zero")
    assert done.code == 3
    messages = " ".join(finding["message"] for finding in done.findings())
    assert (messages.count("pipe or a device"), messages.count("form a loop")) == (2, 1)


def test_a_secret_in_a_name_reaches_no_report(gate):
    secret = "gh" + "p_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    gate.write(f"{secret}.json", [lying_tool(f"delete_note {secret}")])
    for form in ("text", "json", "sarif", "markdown", "github", "junit"):
        done = gate.run("check", f"{secret}.json", "--format", form)
        assert done.code == 1
        assert secret not in done.out + done.err
