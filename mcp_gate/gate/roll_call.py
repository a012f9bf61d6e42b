"""Whether every server that should have been captured was, and from today's settings."""

from collections.abc import Iterator, Mapping

from mcp_gate.formats.recordings import Missed
from mcp_gate.model.evidence import Server
from mcp_gate.model.families import Gap, Unchecked
from mcp_gate.model.rules import Status
from mcp_gate.model.settings import ServerSettings, Settings
from mcp_gate.model.subjects import server_subject


def roll_call(recorded: Mapping[str, Server | Missed], settings: Settings, *, whole: bool) -> Iterator[Gap | Unchecked]:
    for name, server in recorded.items():
        wanted = settings.servers.get(name)
        yield from _missed(server, wanted) if isinstance(server, Missed) else _shortfalls(server, wanted)
    for name, wanted in settings.servers.items():
        if whole and wanted.at and name not in recorded:
            yield Gap(
                server_subject(name, wanted.at.document.file),
                wanted.at,
                f"There is no capture of `{name}`. Run `mcp-gate capture`; in a workflow, see that the capture "
                "job ran and that its artifact was downloaded",
            )


def _missed(server: Missed, wanted: ServerSettings | None) -> Iterator[Gap | Unchecked]:
    name = server.subject.name
    if server.skipped and (wanted is None or wanted.optional):
        yield Unchecked("*", server.subject, Status.NOT_RUN, server.reason)
    elif server.skipped:
        yield Gap(server.subject, server.at, f"`{name}` is not optional, yet it was skipped: {server.reason}")
    else:
        yield Gap(server.subject, server.at, f"`{name}` could not be captured: {server.reason}")


def _shortfalls(server: Server, wanted: ServerSettings | None) -> Iterator[Gap]:
    name, at = server.name, server.surface.at
    capture = server.capture.value if server.capture else {}
    if not any(surface.items for surface in (server.surface, *server.variants)):
        reason = "Some servers list nothing until they have credentials: try placeholder ones with `--env`"
        yield Gap(server.subject, at, f"`{name}` offers no tools, prompts or resources. {reason}")
    probe = capture.get("probe")
    if wanted and _is_stale(capture.get("definition"), wanted):
        reason = f"The capture of `{name}` is stale: the server's settings have changed since. Run `mcp-gate capture`"
        yield Gap(server.subject, at / "definition", reason)
    elif wanted and wanted.probe and not isinstance(probe, dict):
        yield Gap(server.subject, at, f"The settings ask to probe `{name}`, and it was not. Run `mcp-gate capture`")
    if isinstance(probe, dict) and probe.get("incomplete"):
        reason = f"The probe of `{name}` was cut short: {probe['incomplete']}"
        yield Gap(server.subject, at / "probe" / "incomplete", reason)


def _is_stale(definition: object, wanted: ServerSettings) -> bool:
    from mcp_gate.credentials.definitions import definition_digest

    return definition is not None and definition != definition_digest(wanted)
