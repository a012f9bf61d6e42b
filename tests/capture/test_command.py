"""`capture` and `scan`: their targets, the settings' servers and where captures go."""

import os
import subprocess
import sys

import pytest

from mcp_gate.capture.targets import default_name
from tests.capture.stubs import saved, stub
from tests.support.command import COMMAND
from tests.support.samples import capture, lying_tool

MEET = """
open(sys.argv[1], 'w').close()
while not os.path.exists(sys.argv[2]): time.sleep(0.01)
"""


def test_the_settings_servers_run_at_once_and_one_failure_stops_no_other(gate):
    command = stub(gate, start=MEET)
    servers = {"a": {"command": [*command, "a", "b"]}, "b": {"command": [*command, "b", "a"]}}
    gate.write("mcp-gate.yml", {"servers": {"gone": {"command": ["no-such-program"]}, **servers}})
    assert gate.run("capture").code == 3
    assert [saved(gate, name)["status"] for name in ("gone", "a", "b")] == ["failed", "captured", "captured"]


@pytest.mark.parametrize(("optional", "code", "status"), [(True, 0, "skipped"), (False, 3, "failed")])
def test_a_missing_credential_skips_only_an_optional_server(gate, monkeypatch, optional, code, status):
    monkeypatch.setenv("NOTES_TOKEN", "")
    server = {"command": stub(gate), "env": {"NOTES_TOKEN": "${NOTES_TOKEN}"}, "optional": optional}
    gate.write("mcp-gate.yml", {"servers": {"notes": server}})
    assert gate.run("capture").code == code
    assert saved(gate, "notes")["status"] == status
    done = gate.check()
    assert done.code == code
    assert "NOTES_TOKEN" in done.out


def test_a_capture_goes_stale_with_its_definition_but_not_with_a_secret(gate, monkeypatch):
    monkeypatch.setenv("NOTES_TOKEN", "first-value")
    server = {"command": stub(gate), "env": {"NOTES_TOKEN": "${NOTES_TOKEN}"}}
    gate.write("mcp-gate.yml", {"servers": {"notes": server}})
    gate.run("capture")
    monkeypatch.delenv("NOTES_TOKEN")
    gate.write("mcp-gate.yml", {"servers": {"notes": {**server, "timeout": 5}}})
    assert gate.check().code == 0
    gate.write("mcp-gate.yml", {"servers": {"notes": {**server, "env": {"MODE": "admin"}}}})
    assert gate.check().code == 3


def test_name_picks_one_server_and_cwd_is_honoured(gate):
    stub(gate, name="packages/notes")
    notes = {"command": [sys.executable, "notes.py"], "cwd": "packages"}
    gate.write("mcp-gate.yml", {"servers": {"notes": notes, "gone": {"command": ["no-such-program"]}}})
    assert gate.run("capture", "--name", "notes").code == 0
    assert os.listdir("mcp-captures") == ["notes.json"]


def test_a_client_config_gets_only_the_variables_that_are_named(gate, monkeypatch):
    monkeypatch.setenv("NOTES_TOKEN", "qu4rtzZebra91")
    command, *args = stub(gate, start="instructions = os.environ['KEY']")
    gate.write(
        ".mcp.json", {"mcpServers": {"stub": {"command": command, "args": args, "env": {"KEY": "${NOTES_TOKEN}"}}}}
    )
    refused = gate.run("capture", "--from", ".mcp.json")
    assert (refused.code, "NOTES_TOKEN" in refused.err) == (3, True)
    assert gate.run("capture", "--from", ".mcp.json", "--env", "NOTES_TOKEN").code == 0
    assert saved(gate)["instructions"] == "[redacted:credential]"


@pytest.mark.parametrize(("output", "file"), [("out/one.json", "out/one.json"), ("out", "out/stub.json")])
def test_output_is_a_file_or_a_folder(gate, output, file):
    assert gate.run("capture", "-o", output, "--", *stub(gate)).code == 0
    assert gate.check(file).code == 0


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((), "no server to capture"),
        (("--http", "http://notes.invalid", "--", "notes"), "only one of"),
        (("--http", "notes.invalid/mcp"), "must start with http"),
        (("--card", "http://notes.invalid"), "--experimental"),
        (("--header", "X-Key: Zebra", "--", "notes"), "for one HTTP server"),
        (("--header", "Bearer Zebra", "--http", "http://notes.invalid"), "Name: value"),
        (("--env", "Zebra91", "--", "notes"), "not set"),
        (("--timeout", "nan", "--", "notes"), "number of seconds"),
        (("--name", "other"), "no server `other`"),
    ],
)
def test_a_wrong_call_is_refused_without_repeating_a_value(gate, arguments, words):
    done = gate.run("capture", *arguments)
    assert (done.code, words in done.err, "Zebra" in done.err) == (2, True, False)


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("npx -y @modelcontextprotocol/server-filesystem@1.2.3 ./box", "server-filesystem"),
        ("uvx --from git+https://example.com/a mcp-server-git==1.0", "mcp-server-git"),
        ("python3 -m notes.server", "notes.server"),
        ("node build/notes.mjs", "notes"),
        ("docker run -i --rm -e TOKEN ghcr.io/acme/notes:1", "notes"),
        ("python -c print(1)", "server"),
    ],
)
def test_a_server_is_named_after_its_program(command, name):
    assert default_name(command.split(), None) == name


def test_scan_of_a_target_judges_only_that_and_otherwise_the_workspace(gate):
    gate.write("mcp-captures/other.json", capture("other", lying_tool()))
    alone = gate.run("scan", "--format", "json", "--", *stub(gate))
    assert (alone.code, [subject["name"] for subject in alone.report["subjects"]]) == (0, ["stub"])
    gate.write("mcp-gate.yml", {"servers": {"stub": {"command": stub(gate)}}})
    whole = gate.run("scan", "--format", "json")
    assert (whole.code, [subject["name"] for subject in whole.report["subjects"]]) == (1, ["other", "stub"])


def test_scan_reports_a_failed_capture(gate):
    done = gate.run("scan", "--captures", "out", "--format", "json", "-o", "report.json", "--", "no-such-program")
    assert done.code == 3
    assert os.listdir("out") == ["no-such-program.json"]
    assert '"incomplete"' in gate.read("report.json")


def test_progress_shows_on_a_terminal(gate):
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    subprocess.run([*COMMAND, "capture", "--", *stub(gate, start="time.sleep(0.6)")], stderr=theirs, check=True)
    shown = os.read(ours, 65536)
    os.close(ours)
    os.close(theirs)
    assert b"reading stub" in shown
