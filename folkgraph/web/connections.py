"""What Uvicorn leaves open: a request that never ends, and work for a client that has left."""

import asyncio
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from folkgraph.web import limits


class Client:
    """The other end of a connection. A request finds it in `scope["state"]`."""

    def __init__(self) -> None:
        self.left = False
        self.awaited: asyncio.Task[Any] | None = None  # cancelled if the client leaves


class Connection(HttpToolsProtocol):
    """Listening for ASGI's `http.disconnect` instead would cost every suggestion a second task."""

    _overdue: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._client = Client()
        self.app_state = {**self.app_state, "client": self._client}
        self._keep_time()

    def data_received(self, data: bytes) -> None:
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
