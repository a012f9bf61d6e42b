"""Everything that a family of rules may look at."""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import NamedTuple, Protocol

from mcp_gate.model.documents import Document
from mcp_gate.model.settings import Settings
from mcp_gate.model.subjects import Subject, Surface


class Tree(Protocol):
    """The workspace, for pure code that needs another file.

    Paths use `/` and are relative to the working directory. Whatever lies outside the workspace does not exist.
    """

    def read(self, path: str, limit: int) -> bytes | None:
        """The file's bytes, or None if there is no such file. Raises Unreadable, also for one over `limit`."""

    def is_file(self, path: str) -> bool: ...

    def is_folder(self, path: str) -> bool: ...

    def files(self, folder: str, endings: tuple[str, ...]) -> Iterable[str]:
        """The files below `folder` whose lower-cased names end in one of `endings`, sorted."""


class FileKind(StrEnum):
    RECORDING = "capture or tool list"
    CLIENT_CONFIG = "client config"
    DESCRIPTION = "MCP Description"
    WORKFLOW = "gh-aw workflow"


class InputFile(NamedTuple):
    """`named` says that the user gave this very file, rather than a folder that holds it."""

    file: str
    data: bytes
    named: bool = False


class Server(NamedTuple):
    """A server that was captured, or whose tool list was given. `capture` is None for a bare list."""

    surface: Surface
    capture: Document | None = None
    variants: tuple[Surface, ...] = ()

    @property
    def subject(self) -> Subject:
        return self.surface.subject

    @property
    def name(self) -> str:
        return self.subject.name


class Evidence(NamedTuple):
    settings: Settings
    tree: Tree
    files: Mapping[FileKind, list[InputFile]]
    servers: Mapping[str, Server]
    # Those of the servers and their variants, and then those that MCP Description documents add.
    surfaces: list[Surface]
    # Servers that were skipped or could not be captured: they are unchecked, not gone.
    unseen: frozenset[str] = frozenset()
    installs: tuple[Document, ...] = ()
    # The lock in force and, when that one comes from a base commit, the working tree's own.
    lock: Document | None = None
    proposed_lock: Document | None = None
    # Whether the whole workspace or captures folder is being checked, so that absence means something.
    whole: bool = False
