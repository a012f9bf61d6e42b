"""Reading all that a server shows, in each era that it speaks."""

import time
from itertools import chain
from typing import Any, NamedTuple

from mcp_gate.capture.exchange import Exchange
from mcp_gate.capture.failures import OFFERS_NOTHING, CaptureFailed, failure
from mcp_gate.capture.link import Client, Link
from mcp_gate.capture.opening import Allowance, Session, open_first, open_legacy_too, open_session
from mcp_gate.model.digests import digest
from mcp_gate.model.limits import MAX_FILE_BYTES, MIB
from mcp_gate.protocol.answers import METHOD_NOT_FOUND, Outcome, Step, member
from mcp_gate.protocol.versions import LISTS, SERVER_INFO_KEY, Era

MAX_PAGES = 10_000
_BYTES_PER_VALUE = 40
# How long to wait for a list that the server has not declared, and may simply ignore.
_UNDECLARED_SILENCE = 2.0
_EXIT_GRACE = 0.25


class View(NamedTuple):
    """What a server shows in one era. `members` are those of a capture: serverInfo, tools and so on."""

    era: Era
    version: Any
    members: dict[str, Any]
    exchanges: list[Exchange]


def read_views(link: Link) -> list[View]:
    """The newest era comes first. Raises CaptureFailed or CannotProceed, and leaves nothing running."""
    allowance = Allowance(link.timeout)
    try:
        try:
            views = _read_eras(link, allowance)
        except CaptureFailed:
            if not link.overlapped or allowance.left < link.timeout / 2:
                raise
            # The server may hold a port or a lock, and so not run beside a copy of itself.
            link.close_all()
            link.may_overlap = link.overlapped = False
            views = _read_eras(link, allowance)
        link.close_all(_EXIT_GRACE)
        return views
    finally:
        link.close_all()


def _read_eras(link: Link, allowance: Allowance) -> list[View]:
    # Not from the session's own hello, which may have gone to a process that was already running.
    began = time.monotonic()
    first = open_first(link, allowance)
    startup = time.monotonic() - began
    views = [_read_view(link, first, allowance)]
    if first.client.era is Era.MODERN:
        if link.overlapped:
            first.client.channel.hang_up()
        else:
            link.close_all(_EXIT_GRACE)
        if legacy := open_legacy_too(link, startup, allowance):
            views.append(_read_view(link, legacy, allowance))
    if not any(view.members[key] for view in views for key in LISTS):
        raise CaptureFailed(OFFERS_NOTHING, stderr=first.client.channel.stderr())
    return views


def _read_view(link: Link, session: Session, allowance: Allowance) -> View:
    client, hello = session
    if hello.flaw:
        raise failure(link, hello)
    members = session.introduction
    allowance.room = MAX_FILE_BYTES - _weight(members, MAX_FILE_BYTES)
    exchanges = [hello]
    if client.era is Era.LEGACY:
        exchanges.append(client.initialized(hello, allowance.left))
    silence = min(_UNDECLARED_SILENCE, link.timeout / 10)
    for key, (_, capability) in LISTS.items():
        declared = member(members, "capabilities", capability) is not None
        expected = key != "resourceTemplates" and (declared or (key == "tools" and not members.get("capabilities")))
        pages = read_pages(client, Step.LIST, key, allowance, None if expected else silence)
        exchanges += pages
        last = pages[-1]
        if _is_unread(pages, key, declared, expected) or not (last.settled or allowance.left):
            raise failure(link, last, client.channel.stderr())
        members[key] = [item for page in pages for item in take_items(page, key)]
        if last.ending is Outcome.EXITED:
            client = _reopened(link, client.era, allowance)
    if "serverInfo" not in members and (info := _info_in(exchanges)):
        members = {"serverInfo": info, **members}
    return View(client.era, session.version, members, exchanges)


def read_pages(client: Client, step: Step, key: str, allowance: Allowance, patience: float | None) -> list[Exchange]:
    """Follow the cursor until the last page or the first failure. Raises CaptureFailed if the pages do not end."""
    method = LISTS[key][0]
    pages: list[Exchange] = []
    cursors: set[str] = set()
    params: dict[str, Any] = {}
    while True:
        wait = allowance.left if pages or patience is None else min(patience, allowance.left)
        pages.append(page := client.ask(step, client.request(method, params), wait))
        client.channel.release()
        allowance.room -= _weight(page.result, allowance.room)
        if allowance.room < 0 and not member(page.result, "nextCursor"):
            raise CaptureFailed(f"The reply to `{method}` is too large for a capture. Have the server offer less.")
        cursor = member(page.result, "nextCursor")
        # Many servers write "no more" as an empty cursor, and the official clients stop there too.
        if (cursor is None or cursor == "") and (page.settled or len(pages) == 1):
            return pages
        if repr(cursor) in cursors:
            raise CaptureFailed(f"The pages of `{method}` never end: a cursor came twice. Mend its `nextCursor`.")
        if len(pages) >= MAX_PAGES or allowance.room < 0 or not allowance.left:
            raise CaptureFailed(
                f"The pages of `{method}` did not end within {MAX_PAGES:,} pages, {MAX_FILE_BYTES // MIB} MiB and "
                "the time-out. Check that the last page has no `nextCursor`."
            )
        cursors.add(repr(cursor))
        params = {"cursor": cursor}


def _weight(value: Any, limit: int) -> int:
    """Roughly the bytes that a value takes, in memory or indented in a capture. Counting stops past `limit`."""
    weight, level, depth = 0, [value], 0
    while level and weight <= limit:
        weight += len(level) * max(_BYTES_PER_VALUE, 4 * depth) + sum(len(one) for one in level if type(one) is str)
        objects = [one for one in level if type(one) is dict]
        arrays = [one for one in level if type(one) is list]
        weight += sum(len(key) for one in objects for key in one)
        level = [*chain.from_iterable(map(dict.values, objects)), *chain.from_iterable(arrays)]
        depth += 1
    return weight


def _is_unread(pages: list[Exchange], key: str, declared: bool, expected: bool) -> bool:
    """Whether a client might be shown something that we were not. A refusal that every client gets is only recorded."""
    last = pages[-1]
    if last.flaw or last.ending is Outcome.OVERSIZED:
        return True
    if isinstance(member(last.result, key), list):
        return False
    if len(pages) > 1 or member(last.result, key) is not None:
        return True
    if last.status in (401, 403, 429, 502, 503, 504) or last.outcome is not Outcome.ANSWERED:
        return expected or (declared and last.status is not None)
    # Go writes an empty list as null.
    is_empty = key in (last.result or {})
    return key == "tools" and expected and not is_empty and last.code != METHOD_NOT_FOUND


def take_items(page: Exchange, key: str) -> list[Any]:
    """Move a page's items out of its reply, so that the capture holds them once."""
    items = member(page.result, key)
    if page.result is None or not isinstance(items, list):
        return []
    page.result[key] = []
    page.notes["listed"] = len(items)
    return items


def _reopened(link: Link, era: Era, allowance: Allowance) -> Client:
    client, hello = open_session(link, era, allowance.left)
    if hello.result is None:
        raise failure(link, hello, client.channel.stderr())
    if era is Era.LEGACY:
        client.initialized(hello, allowance.left)
    return client


def _info_in(exchanges: list[Exchange]) -> Any:
    return next(filter(None, (member(exchange.result, "_meta", SERVER_INFO_KEY) for exchange in exchanges)), None)


def variant_of(view: View, main: View) -> dict[str, Any] | None:
    """What `view` shows that `main` does not."""
    different: dict[str, Any] = {
        key: view.members[key]
        for key in ("serverInfo", "instructions")
        if key in view.members and view.members[key] != main.members.get(key)
    }
    for key in LISTS:
        if view.members[key] != main.members[key]:
            shown = set(map(digest, main.members[key]))
            if items := [item for item in view.members[key] if digest(item) not in shown]:
                different[key] = items
    return {"era": view.era, **different} if different else None
