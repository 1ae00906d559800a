"""Uvicorn on a socket of ours, with its log. It also ends slow requests, and work for a client that has left."""

import asyncio
import gc
import logging
import signal
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_address
from typing import Any

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from folkgraph.errors import InputError
from folkgraph.web import limits

ACCESS_LOG = logging.getLogger("folkgraph.access")
_SECONDS_TO_FINISH = 10


class Client:
    """The other end of a connection. A request finds it in `scope["state"]`."""

    def __init__(self) -> None:
        self.left = False
        self.awaited: asyncio.Task[Any] | None = None  # cancelled if the client leaves


class HttpConnection(HttpToolsProtocol):
    """Listening for ASGI's `http.disconnect` instead would cost every suggestion a second task."""

    _overdue: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._client = Client()
        self.app_state = {**self.app_state, "client": self._client}
        self._keep_time()

    def data_received(self, data: Any) -> None:
        super().data_received(data)
        self._keep_time()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._stop_clock()
        self._client.left = True
        if self._client.awaited:
            self._client.awaited.cancel()

    def shutdown(self) -> None:
        if self._has_whole_request():
            super().shutdown()
        else:
            self.transport.close()

    def _has_whole_request(self) -> bool:
        return self.cycle is not None and not (self.cycle.more_body or self.cycle.response_complete)

    def _keep_time(self) -> None:
        """Further bytes do not set the clock back, so a trickle ends too."""
        if self._has_whole_request():
            self._stop_clock()
        elif self._overdue is None:
            self._overdue = self.loop.call_later(limits.SECONDS_TO_SEND, self.transport.abort)

    def _stop_clock(self) -> None:
        if self._overdue is not None:
            self._overdue.cancel()
            self._overdue = None


def start_logging(level: str, *, access: bool) -> None:
    """Other libraries stay at warnings or above: the driver's lower levels would show users' names."""
    formatter = logging.Formatter("%(asctime)s.%(msecs)03dZ %(levelname)s %(message)s", "%Y-%m-%dT%H:%M:%S")
    formatter.converter = time.gmtime
    handler = logging.StreamHandler()
    handler.setFormatter(formatter)
    number = logging.getLevelNamesMapping()[level.upper()]
    logging.basicConfig(level=max(number, logging.WARNING), handlers=[handler])
    logging.getLogger("folkgraph").setLevel(number)
    ACCESS_LOG.setLevel(logging.INFO if access else logging.WARNING)


def bound(host: str, port: int) -> socket.socket:
    """Take the port before the slow start, so that a busy one is an error at once."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}. Change --host or --port.") from None


def is_loopback(listener: socket.socket) -> bool:
    return ip_address(listener.getsockname()[0]).is_loopback


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def server_for(app: ASGIApp) -> uvicorn.Server:
    """Uvicorn's own access log is off, since it shows queries, which hold users' names."""
    return uvicorn.Server(
        uvicorn.Config(
            app,
            http=HttpConnection,
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            ws="none",
            timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        )
    )


def run(app: ASGIApp, listener: socket.socket, announce: Callable[[], None]) -> None:
    """Serve until SIGINT or SIGTERM, finish the requests in hand, and return."""
    gc.freeze()  # a full collection would otherwise walk all that was imported, while requests wait
    # Uvicorn raises the signal again when it has stopped.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        announce()
        server_for(app).run([listener])
