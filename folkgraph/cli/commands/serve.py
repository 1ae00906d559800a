"""`folkgraph serve`."""

import logging
from copy import copy
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import typer

from folkgraph.cli.options import Damping, Tolerance
from folkgraph.cli.output import counted, progress_bars
from folkgraph.cli.ranker import ModelPath, VariantOption
from folkgraph.errors import MissingExtraError
from folkgraph.settings import DAMPING, TOLERANCE, VARIANT, Variant

_Level = Literal["debug", "info", "warning", "error"]
# Not FOLKGRAPH_ alone: Kubernetes sets FOLKGRAPH_PORT to a URL wherever a service has that name.
_PREFIX = "FOLKGRAPH_SERVE_"
_log = logging.getLogger(__name__)


def _option(name: str, help: str, **more: Any) -> Any:
    return typer.Option(f"--{name}", help=help, envvar=_PREFIX + name.upper().replace("-", "_"), **more)


def _shared(name: str, annotation: Any) -> Any:
    """An option of other commands too, which only here can come from the environment."""
    option = copy(get_args(annotation)[1])
    option.envvar = _PREFIX + name.upper()
    return option


def serve(
    host: Annotated[str, _option("host", "Where to listen.", metavar="ADDRESS")] = "127.0.0.1",
    port: Annotated[int, _option("port", "0 takes any free port.", min=0, max=65535)] = 8000,
    model: Annotated[Path | None, _shared("model", ModelPath)] = None,
    variant: Annotated[Variant, _shared("variant", VariantOption)] = VARIANT,
    damping: Annotated[float, _shared("damping", Damping)] = DAMPING,
    tolerance: Annotated[float, _shared("tolerance", Tolerance)] = TOLERANCE,
    log_level: Annotated[_Level, _option("log-level", "The least that is logged.", case_sensitive=False)] = "info",
    access_log: Annotated[bool, _option("access-log", "Log each request's route, with no name or token.")] = False,
) -> None:
    """Serve the HTTP API and the explorer.

    Requests need the token in FOLKGRAPH_TOKEN, which is made up and printed when unset, or in FOLKGRAPH_READ_TOKEN,
    which cannot write.
    """
    if not all(map(find_spec, ("fastapi", "prometheus_client", "uvicorn"))):
        raise MissingExtraError("folkgraph serve", "serve")
    from folkgraph.graph import GraphSource, connect
    from folkgraph.jobs.live import Live
    from folkgraph.methods.learned.places import ModelPlace
    from folkgraph.questions.view import Solving
    from folkgraph.web import server
    from folkgraph.web.app import create_app
    from folkgraph.web.guard import Tokens

    tokens = Tokens.from_environment()
    if model:
        ModelPlace().at(model).load()  # a wrong path shows now, and not in the first request
    with server.bound(host, port) as listener:
        with progress_bars() as progress, connect(progress=progress) as starting:
            starting.moment()  # starts the managed server in sight; the graph that serves shows no progress
        server.start_logging(log_level, access=access_log)
        with connect() as graph, Live(GraphSource(graph, model), Solving(damping, variant, tolerance)) as live:
            app, url = create_app(live, tokens), server.url_of(listener)
            if not server.is_loopback(listener):
                _log.warning("%s is open to the network, and the token travels unencrypted. Use a TLS proxy.", host)
            _log.info("Serving %s. Ctrl+C stops.", counted(len(live.state.view.data), "assignment"))
            made_up = f"#token={tokens.write}\nToken: {tokens.write}" if tokens.made_up else ""
            server.run(app, listener, lambda: print(f"{url}{made_up}", flush=True))
            _log.info("Stopped.")
