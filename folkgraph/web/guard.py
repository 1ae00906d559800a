"""What every request passes first. It is plain ASGI, because it is on the path of every suggestion."""

import asyncio
import logging
import os
import re
import secrets
from dataclasses import dataclass, field
from time import perf_counter
from typing import Literal

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from folkgraph.errors import InputError
from folkgraph.web import limits
from folkgraph.web.metrics import Metrics
from folkgraph.web.problems import Refusal
from folkgraph.web.server import ACCESS_LOG, Client

Access = Literal["read", "write"]

# None of these holds any data. Every other path needs a token, whether or not it exists.
_PUBLIC = {"/", "/docs", "/healthz", "/openapi.json"}
_ONLY_READING = {"/api/recommend", "/api/recommend/batch", "/api/related"}  # although they take a POST
_CLIENT_LEFT = 499  # no answer carries it; logs and metrics do, as nginx's do
_HEADERS = [
    (b"cache-control", b"no-store"),
    (b"content-security-policy", b"default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"no-referrer"),
    (b"x-content-type-options", b"nosniff"),
]


@dataclass(frozen=True)
class Tokens:
    write: str = field(repr=False)
    read: str | None = field(default=None, repr=False)
    made_up: bool = False

    @classmethod
    def from_environment(cls) -> "Tokens":
        write, read = _setting("FOLKGRAPH_TOKEN"), _setting("FOLKGRAPH_READ_TOKEN")
        if write and write == read:
            raise InputError("FOLKGRAPH_READ_TOKEN equals FOLKGRAPH_TOKEN, so it could write. Give it another value.")
        return cls(write or secrets.token_urlsafe(24), read, made_up=write is None)

    def access(self, authorization: bytes) -> Access | None:
        """What the value of an Authorization header allows."""
        scheme, _, token = authorization.partition(b" ")
        if scheme.lower() != b"bearer":
            return None
        if secrets.compare_digest(token.strip(), self.write.encode()):
            return "write"
        return "read" if self.read and secrets.compare_digest(token.strip(), self.read.encode()) else None


def _setting(name: str) -> str | None:
    token = os.environ.get(name, "").strip()
    if not re.fullmatch("[!-~]*", token):
        raise InputError(f"{name} travels in a header, so it can hold only ASCII letters, digits and punctuation.")
    return token or None


class Guard:
    """Checks the token and the body's size, adds the protective headers and counts the answer."""

    def __init__(self, app: ASGIApp, tokens: Tokens, metrics: Metrics) -> None:
        self._app, self._tokens, self._metrics = app, tokens, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, status, client = perf_counter(), None, scope["state"]["client"]

        async def send_guarded(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, message["headers"] = message["status"], [*message["headers"], *_HEADERS]
            await send(message)

        try:
            await self._app(scope, await self._admit(scope, receive, client), send_guarded)
        except Refusal as refusal:
            await refusal.response()(scope, receive, send_guarded)
        except asyncio.CancelledError:  # Uvicorn would print it as a fault
            if status is None and client.left:
                status = _CLIENT_LEFT
            elif status is None:
                await Refusal(503, "The server is stopping. Try again.").response()(scope, receive, send_guarded)
        finally:
            client.awaited = None
            outcome = getattr(scope.get("route"), "path", "other"), status or 500, perf_counter() - started
            self._metrics.observe(*outcome)
            _log_request(scope, *outcome)

    async def _admit(self, scope: Scope, receive: Receive, client: Client) -> Receive:
        path, reads = scope["path"], scope["method"] in ("GET", "HEAD")
        if path in _PUBLIC or path.startswith("/static/"):
            return receive
        headers = dict(scope["headers"])
        access = scope["access"] = self._tokens.access(headers.get(b"authorization", b""))
        if access is None:
            raise Refusal(401, "The token is missing or wrong. Send the header `Authorization: Bearer TOKEN`.")
        if reads or path in _ONLY_READING:  # a write that has arrived is made, whether or not anyone waits
            if client.left:
                raise asyncio.CancelledError
            client.awaited = asyncio.current_task()
        elif access == "read":
            raise Refusal(403, "This token can only read. Use FOLKGRAPH_TOKEN to write.")
        if reads:
            return receive
        _check_size(int(headers.get(b"content-length", 0)))
        # Every body is JSON, also from a client that calls it a form, as `curl -d` does.
        scope["headers"] = [*{**headers, b"content-type": b"application/json"}.items()]
        return await _read_ahead(receive)


async def _read_ahead(receive: Receive) -> Receive:
    """A chunked body states no length, so it is counted as it comes."""
    body, more = bytearray(), True
    while more:
        message = await receive()
        if message["type"] == "http.disconnect":
            raise Refusal(400, "The connection closed before the end of the body.", "body")
        body += message["body"]
        _check_size(len(body))
        more = message.get("more_body", False)
    unread: list[Message] = [{"type": "http.request", "body": bytes(body)}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


def _check_size(size: int) -> None:
    if size > limits.BODY_BYTES:
        raise Refusal(413, f"The body is over {limits.BODY_BYTES:,} bytes. Send it in smaller parts.", "body")


def _log_request(scope: Scope, route: str, status: int, seconds: float) -> None:
    """The route, never the URL as it was sent, which holds users' names and could hold a token."""
    if ACCESS_LOG.isEnabledFor(logging.INFO):
        address = scope["client"][0] if scope.get("client") else "-"
        ACCESS_LOG.info("%s %s %s %d %.1f ms", address, scope["method"], route, status, 1000 * seconds)
