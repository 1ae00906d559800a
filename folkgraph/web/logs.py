"""The server's log, on standard error."""

import logging
import time

from starlette.types import Scope

_access = logging.getLogger("folkgraph.access")


def start_logging(level: str, *, access: bool) -> None:
    """Other libraries stay at warnings or above: the driver's lower levels would show users' names."""
    formatter = logging.Formatter("%(asctime)s.%(msecs)03dZ %(levelname)s %(message)s", "%Y-%m-%dT%H:%M:%S")
    formatter.converter = time.gmtime
    handler = logging.StreamHandler()
    handler.setFormatter(formatter)
    number = logging.getLevelNamesMapping()[level.upper()]
    logging.basicConfig(level=max(number, logging.WARNING), handlers=[handler])
    logging.getLogger("folkgraph").setLevel(number)
    _access.setLevel(logging.INFO if access else logging.WARNING)


def log_request(scope: Scope, route: str, status: int, seconds: float) -> None:
    """The route, never the URL as it was sent, which holds users' names and could hold a token."""
    if _access.isEnabledFor(logging.INFO):
        address = scope["client"][0] if scope.get("client") else "-"
        _access.info("%s %s %s %d %.1f ms", address, scope["method"], route, status, 1000 * seconds)
