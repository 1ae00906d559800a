"""`folkgraph serve`."""

from importlib.util import find_spec
from typing import Annotated

import typer

from folkgraph.cli.options import Damping, Tolerance
from folkgraph.cli.output import counted, note, progress_bars
from folkgraph.cli.ranker import VariantOption
from folkgraph.errors import MissingExtraError
from folkgraph.settings import DAMPING, TOLERANCE, VARIANT


def serve(
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    variant: VariantOption = VARIANT,
    damping: Damping = DAMPING,
    tolerance: Tolerance = TOLERANCE,
) -> None:
    """Serve the HTTP API and the explorer.

    Requests need the token in FOLKGRAPH_TOKEN, which is made up and printed when unset, or in FOLKGRAPH_READ_TOKEN,
    which cannot write.
    """
    if not all(map(find_spec, ("fastapi", "prometheus_client", "uvicorn"))):
        raise MissingExtraError("folkgraph serve", "serve")
    from folkgraph.engine import connect
    from folkgraph.engine.following import GraphSource
    from folkgraph.engine.live import Live
    from folkgraph.engine.view import Solving
    from folkgraph.web import server
    from folkgraph.web.app import create_app
    from folkgraph.web.tokens import Tokens

    tokens = Tokens.from_environment()
    with server.bound(host, port) as listener:
        with progress_bars() as progress, connect(progress=progress) as starting:
            starting.moment()  # starts the managed server in sight; the graph that serves shows no progress
        with connect() as graph, Live(GraphSource(graph), Solving(damping, variant, tolerance)) as live:
            app, url = create_app(live, tokens), server.url_of(listener)
            if not server.is_loopback(listener):
                note(f"{host} is open to the network, and the token travels unencrypted. Put a TLS proxy in front.")
            note(f"Serving {counted(len(live.state.view.data), 'assignment')}. Ctrl+C stops.")
            made_up = f"#token={tokens.write}\nToken: {tokens.write}" if tokens.made_up else ""
            server.run(app, listener, lambda: print(f"{url}{made_up}", flush=True))
