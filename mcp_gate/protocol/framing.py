"""Cutting a byte stream into lines, and into server-sent events."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mcp_gate.model.limits import MIB

MAX_MESSAGE_BYTES = 32 * MIB


class Oversized(Exception):
    """A line, event or body grew past MAX_MESSAGE_BYTES."""


def lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    pending = bytearray()
    for chunk in chunks:
        *complete, rest = chunk.split(b"\n")
        for line in complete:
            pending += line
            line, pending = bytes(pending), bytearray()
            yield line
        pending += rest
        if len(pending) > MAX_MESSAGE_BYTES:
            raise Oversized
    if pending:
        yield bytes(pending)


def whole(chunks: Iterable[bytes]) -> bytes:
    body = bytearray()
    for chunk in chunks:
        body += chunk
        if len(body) > MAX_MESSAGE_BYTES:
            raise Oversized
    return bytes(body)


class Event(NamedTuple):
    name: str
    data: bytes
    id: str | None


def events(chunks: Iterable[bytes]) -> Iterator[Event]:
    """Server-sent events, as the HTML standard defines them. A last one without its blank line still counts."""
    name, data, event_id = "", bytearray(), None
    for line in lines(_with_line_feeds(chunks)):
        field, _, value = line.removeprefix(b"\xef\xbb\xbf").partition(b":")
        value = value.removeprefix(b" ")
        if not line:
            if data or event_id:
                yield Event(name or "message", bytes(data[:-1]), event_id)
            name, data, event_id = "", bytearray(), None
        elif field == b"data":
            data += value + b"\n"
            if len(data) > MAX_MESSAGE_BYTES:
                raise Oversized
        elif field == b"event":
            name = value.decode("utf-8", "replace")
        elif field == b"id":
            event_id = value.decode("latin-1")
    if data:
        yield Event(name or "message", bytes(data[:-1]), event_id)


def _with_line_feeds(chunks: Iterable[bytes]) -> Iterator[bytes]:
    after_return = False
    for chunk in chunks:
        if chunk:
            yield (chunk.removeprefix(b"\n") if after_return else chunk).replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            after_return = chunk.endswith(b"\r")
