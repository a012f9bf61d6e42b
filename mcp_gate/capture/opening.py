"""Finding out which eras and which transport a server speaks."""

import time
from typing import Any, NamedTuple

from mcp_gate.capture.exchange import Channel, Exchange
from mcp_gate.capture.failures import CaptureFailed, failure
from mcp_gate.capture.link import Client, Link
from mcp_gate.model.limits import MAX_FILE_BYTES
from mcp_gate.protocol.answers import MODERN_ERRORS, Outcome, Step, member
from mcp_gate.protocol.versions import MODERN_VERSION, SERVER_INFO_KEY, Era, Transport

_BEFORE_SPARE = 0.1
# Some legacy servers ignore what they do not know, so `initialize` follows an unanswered discovery this soon.
_BEFORE_INITIALIZE = 2.0
_DISCOVERY_GRACE = 0.25
_OTHER_ERA_SILENCE = 3.0


class Allowance:
    """The seconds that are `left` for reading a server, and the bytes of `room` for what one era shows."""

    def __init__(self, seconds: float) -> None:
        self.room = MAX_FILE_BYTES
        self._end = time.monotonic() + seconds

    @property
    def left(self) -> float:
        return max(self._end - time.monotonic(), 0)


class Session(NamedTuple):
    """An open connection, and the exchange in which the server introduced itself."""

    client: Client
    hello: Exchange

    @property
    def version(self) -> Any:
        return MODERN_VERSION if self.client.era is Era.MODERN else member(self.hello.result, "protocolVersion")

    @property
    def introduction(self) -> dict[str, Any]:
        result = self.hello.result or {}
        members = {
            "serverInfo": member(result, "_meta", SERVER_INFO_KEY) or result.get("serverInfo"),
            "instructions": result.get("instructions"),
            "capabilities": result.get("capabilities"),
        }
        return {key: value for key, value in members.items() if value is not None}


def open_session(link: Link, era: Era, patience: float) -> Session:
    """A new connection in a known era. It failed if `hello` has no result."""
    session = _greet(link, link.connect(), era)
    session.hello.wait(patience)
    return session


def _greet(link: Link, channel: Channel, era: Era) -> Session:
    client = Client(channel, era, link.timeout)
    return Session(client, client.discover() if era is Era.MODERN else client.initialize())


def open_first(link: Link, allowance: Allowance) -> Session:
    """A session in the newest era that the server speaks. Raises CaptureFailed."""
    modern = _greet(link, link.connect(), Era.MODERN)
    if not modern.hello.wait(min(_BEFORE_SPARE, allowance.left)):
        link.start_spare()
    if modern.hello.wait(min(_BEFORE_INITIALIZE, allowance.left / 3)) and _is_modern(modern.hello):
        return modern
    attempts = _try_initialize(link, modern, allowance)
    if modern.hello.ending is Outcome.EXITED and link.overlapped and allowance.left > link.timeout / 2:
        # It may have lost a race with its spare, so its exit says nothing about its era.
        raise failure(link, modern.hello, modern.client.channel.stderr())
    # A banner comes before the first reply, whichever request that answers.
    attempts[0].hello.noise[:0] = modern.hello.noise
    if _is_modern(modern.hello):
        # A process keeps to one era, and this one has now been spoken to in both.
        for attempt in attempts:
            link.close(attempt.client.channel)
        fresh = open_session(link, Era.MODERN, allowance.left)
        if _is_modern(fresh.hello):
            return fresh
        raise failure(link, fresh.hello, fresh.client.channel.stderr())
    if legacy := next((attempt for attempt in attempts if attempt.hello.result is not None), None):
        return legacy
    if fallback := _without_discovery(link, modern, allowance) or _over_sse(link, attempts[0].hello, allowance):
        return fallback
    telling = modern if modern.hello.code in MODERN_ERRORS or modern.hello.status in (401, 403) else attempts[0]
    raise failure(link, telling.hello, telling.client.channel.stderr())


def _is_modern(discovery: Exchange) -> bool:
    # A legacy server that answers `{}` to any method is not modern.
    return not (discovery.result or {}).keys().isdisjoint(("supportedVersions", "capabilities", "resultType"))


def _try_initialize(link: Link, modern: Session, allowance: Allowance) -> list[Session]:
    """Try the process that we have and then a new one: some old servers do not survive an unknown method."""
    channel = modern.client.channel
    attempts = [_greet(link, link.connect() if link.site else channel, Era.LEGACY)]
    first = attempts[0].hello
    half_time = allowance.left / 2
    while allowance.left and not _is_modern(modern.hello):
        if any(attempt.hello.result is not None for attempt in attempts):
            modern.hello.wait(min(_DISCOVERY_GRACE, allowance.left))
            break
        died = first.ending is Outcome.EXITED
        if not link.site and len(attempts) == 1 and (died or (allowance.left < half_time and not first.settled)):
            attempts.append(_greet(link, link.connect(), Era.LEGACY))
        waiting = [session.hello for session in (*reversed(attempts), modern) if not session.hello.settled]
        if not waiting or (first.reply is not None and time.monotonic() > first.started + _OTHER_ERA_SILENCE):
            break
        waiting[0].wait(min(0.02, allowance.left))
    return attempts


def _without_discovery(link: Link, modern: Session, allowance: Allowance) -> Session | None:
    """A modern server whose discovery is broken can still be read."""
    if modern.hello.reply is None or modern.hello.status in (401, 403):
        return None
    client = Client(link.connect(), Era.MODERN, link.timeout)
    listing = client.ask(Step.LIST, client.request("tools/list"), allowance.left)
    return Session(client, modern.hello) if "resultType" in (listing.result or {}) else None


def _over_sse(link: Link, refused: Exchange, allowance: Allowance) -> Session | None:
    if link.transport is not Transport.HTTP or refused.status in (None, 401, 403):
        return None
    from mcp_gate.capture.http import SseChannel

    link.transport = Transport.SSE
    channel = link.connect()
    assert isinstance(channel, SseChannel)
    if not channel.opened(allowance.left):
        link.transport = Transport.HTTP
        if channel.refusal and channel.refusal.status in (401, 403):
            refused.status, refused.challenge = channel.refusal.status, channel.refusal.headers.get("WWW-Authenticate")
        return None
    session = _greet(link, channel, Era.LEGACY)
    session.hello.wait(allowance.left)
    if session.hello.result is None:
        raise failure(link, session.hello)
    return session


def open_legacy_too(link: Link, startup: float, allowance: Allowance) -> Session | None:
    """A modern server may serve old clients as well, and show them something else. Raises CaptureFailed."""
    patience = _OTHER_ERA_SILENCE + 3 * startup
    cut_short = allowance.left < patience
    session = open_session(link, Era.LEGACY, min(patience, allowance.left))
    hello = session.hello
    if hello.result is not None:
        return session
    if hello.status in (429, 502, 503, 504) or (hello.ending is Outcome.EXITED and link.overlapped):
        raise failure(link, hello, session.client.channel.stderr())
    if not hello.settled and cut_short and time.monotonic() - hello.started < 2 * startup:
        raise CaptureFailed("The time-out ended before the server's legacy era was read. Raise `--timeout`.")
    return None
