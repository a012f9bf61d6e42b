"""Sorting input files into the evidence that the families judge."""

from mcp_gate.formats.recordings import Missed, is_tool_list, read_capture, read_tool_list
from mcp_gate.formats.stored import CAPTURE, INSTALLS
from mcp_gate.gate.kinds import kind_by_content, kind_by_name, parse_any
from mcp_gate.model.documents import Document, place_in
from mcp_gate.model.errors import Unreadable, UsageError
from mcp_gate.model.evidence import FileKind, InputFile, Server
from mcp_gate.model.families import Gap, Reading
from mcp_gate.model.subjects import file_subject

_UNRECOGNISED = (
    "this is not a capture, a `tools/list` result, an actlint manifest, an MCP client config, "
    "an MCP Description or a gh-aw workflow"
)


def gap_in(fault: Unreadable) -> Gap:
    at = place_in(fault.file, fault.line, fault.column)
    return Gap(file_subject(fault.file), at, f"Cannot read {fault.file}: {fault.reason}")


class Intake:
    """Takes files one at a time, so that the bytes of a large capture are dropped once it is parsed."""

    def __init__(self) -> None:
        self.files: dict[FileKind, list[InputFile]] = {kind: [] for kind in FileKind}
        self.recorded: dict[str, Server | Missed] = {}
        self.installs: list[Document] = []
        self.readings: list[Reading] = []
        self.read_files: set[str] = set()

    def refuse(self, fault: Unreadable, *, known_by_name: bool) -> None:
        self.readings.append(fault if known_by_name else gap_in(fault))

    def add(self, source: InputFile, kind: FileKind | None = None) -> None:
        kind = kind or kind_by_name(source.file)
        if kind in (None, FileKind.RECORDING):
            kind = self._add_by_content(source, only_recordings=kind is not None)
        if kind:
            self.files[kind].append(source)
        self.read_files.add(source.file)

    def _add_by_content(self, source: InputFile, *, only_recordings: bool) -> FileKind | None:
        """Takes a recording; of any other file it gives the kind."""
        value = None
        try:
            document = parse_any(source)
            value = document.value
            ours = CAPTURE.claims(value) or INSTALLS.claims(value)
            if not ours and not only_recordings and (kind := kind_by_content(source.file, value)):
                return kind
            self._add_recording(document)
        except Unreadable as fault:
            if value is None and not only_recordings and (kind := kind_by_content(source.file, None)):
                return kind
            self.refuse(fault, known_by_name=False)
        return None

    def _add_recording(self, document: Document) -> None:
        if INSTALLS.claims(document.value):
            INSTALLS.require(document)
            self.installs.append(document)
        elif CAPTURE.claims(document.value):
            self._add_server(read_capture(document))
        elif is_tool_list(document.value):
            self._add_server(read_tool_list(document))
        else:
            raise Unreadable(document.file, _UNRECOGNISED)

    def _add_server(self, server: Server | Missed) -> None:
        name, file = server.subject.name, server.subject.file
        if first := self.recorded.get(name):
            raise UsageError(
                f"two servers are named `{name}`: {first.subject.file} and {file}. Remove one, or give it another "
                "name: a capture takes it from `--name`, and a bare tool list from its file"
            )
        self.recorded[name] = server
