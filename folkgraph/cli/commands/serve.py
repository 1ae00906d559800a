"""`folkgraph serve`."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from folkgraph.cli.options import Damping, Tolerance, checked
from folkgraph.cli.output import counted
from folkgraph.cli.reading import Reading, with_reading_options
from folkgraph.cli.sources import ModelPath, VariantOption, connected
from folkgraph.errors import MissingExtraError
from folkgraph.methods.catalogue import DEFAULT, LEARNED, check_method
from folkgraph.settings import DAMPING, TOLERANCE, VARIANT

if TYPE_CHECKING:
    from folkgraph.jobs.live.sources import LiveSource

# Not FOLKGRAPH alone: Kubernetes sets FOLKGRAPH_PORT to a URL wherever a service has that name.
ENVIRONMENT_PREFIX = "FOLKGRAPH_SERVE"
_log = logging.getLogger(__name__)


@with_reading_options
def serve(
    *,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    data: Annotated[Path | None, typer.Option(metavar="FILE", help="Serve a file, read-only, with no Neo4j.")] = None,
    method: Annotated[
        str, typer.Option(metavar="NAME", callback=checked(check_method), help="For requests that name none.")
    ] = DEFAULT,
    model: ModelPath = None,
    variant: VariantOption = VARIANT,
    damping: Damping = DAMPING,
    tolerance: Tolerance = TOLERANCE,
    log_level: Annotated[
        Literal["debug", "info", "warning", "error"],
        typer.Option(case_sensitive=False, help="The least that is logged."),
    ] = "info",
    access_log: Annotated[
        bool, typer.Option("--access-log", help="Log each request's route, with no name or token.")
    ] = False,
    reading: Reading,
) -> None:
    """Serve the HTTP API and the explorer.

    Requests need the token in FOLKGRAPH_TOKEN, which is made up and printed when unset, or in FOLKGRAPH_READ_TOKEN,
    which cannot write.
    """
    if not all(map(find_spec, ("fastapi", "prometheus_client", "uvicorn"))):
        raise MissingExtraError("folkgraph serve", "serve")
    from folkgraph.jobs.live.follower import Live
    from folkgraph.methods.learned.places import ModelPlace
    from folkgraph.questions.view import Solving
    from folkgraph.web import server
    from folkgraph.web.app import create_app
    from folkgraph.web.guard import Tokens

    tokens = Tokens.from_environment()
    if model:
        ModelPlace().at(model).embedder()  # a wrong path or a lost encoder shows now, and not in the first request
    with server.bound(host, port) as listener, _source(data, reading, model) as source:
        server.start_logging(log_level, access=access_log)
        with Live(source, Solving(damping, variant, tolerance, method)) as live:
            if method == LEARNED and (place := live.state.view.model):
                place.load()  # with no model, every request that names no method would fail
            app, url = create_app(live, tokens), server.url_of(listener)
            if not server.is_loopback(listener):
                _log.warning("%s is open to the network, and the token travels unencrypted. Use a TLS proxy.", host)
            _log.info("Serving %s. Ctrl+C stops.", counted(live.state.view.counts.assignments, "assignment"))
            made_up = f"#token={tokens.write}\nToken: {tokens.write}" if tokens.made_up else ""
            server.run(app, listener, lambda: print(f"{url}{made_up}", flush=True))
            _log.info("Stopped.")


@contextmanager
def _source(data: Path | None, reading: Reading, model: Path | None) -> Iterator["LiveSource"]:
    if data:
        from folkgraph.jobs.live.sources import FileSource

        yield FileSource(reading.read(data), model)
        return
    from folkgraph.graph import GraphSource, connect

    with connected() as starting:
        starting.moment()  # starts the managed server in sight; the graph that serves shows no progress
    with connect() as graph:
        yield GraphSource(graph, model)
