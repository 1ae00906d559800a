"""Reaching a cluster, and making sure that it can run this code."""

import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

from folkgraph.errors import ClusterError, InputError, MissingExtraError

CONNECT_SECONDS = 10
# Tasks are pickled by name, and results hold arrays and Dask's own messages.
_MUST_MATCH = ("folkgraph", "distributed")


@contextmanager
def client_of(address: str | None) -> Iterator[Any]:
    """A client of the scheduler at `address`, or None for none."""
    if address is None:
        yield None
        return
    if not (find_spec("dask") and find_spec("distributed")):
        raise MissingExtraError("--cluster", "cluster")
    from distributed import Client
    from distributed.versions import VersionMismatchWarning

    try:
        with warnings.catch_warnings(action="ignore", category=VersionMismatchWarning):  # workers_of says it better
            client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ClusterError(
            f"Cannot reach a Dask scheduler at {address}: {error}. Start one with `dask scheduler`, and give the "
            "address that it prints, such as tcp://127.0.0.1:8786."
        ) from error
    with client:
        workers_of(client)
        yield client


def workers_of(client: Any) -> dict[str, int]:
    """The threads of each worker, by address. It refuses a cluster with no worker, or one with other versions."""

    def versions(packages: tuple[str, ...]) -> dict[str, str]:
        # Nested, so that it is pickled whole and also runs where folkgraph is missing.
        from importlib import metadata

        return {name: next((found.version for found in metadata.distributions(name=name)), "none") for name in packages}

    if not hasattr(client, "nthreads"):
        raise InputError(f"client= takes a dask.distributed.Client, not {type(client).__name__}.")
    with translated():
        threads: dict[str, int] = client.nthreads()
        installed = client.run(versions, _MUST_MATCH, on_error="ignore")
    if not threads:
        raise ClusterError(f"The cluster has no workers. Start some with `dask worker {client.scheduler.address}`.")
    ours = versions(_MUST_MATCH)
    for worker, theirs in installed.items():
        for name in _MUST_MATCH:
            if theirs[name] != ours[name]:
                raise ClusterError(
                    f"The worker {worker} has {name} {theirs[name]}, and this process has {ours[name]}. "
                    "Install the same version everywhere, and restart the worker."
                )
    return threads


@contextmanager
def translated() -> Iterator[None]:
    """Raise Dask's errors as folkgraph's."""
    from distributed import KilledWorker
    from distributed.comm.core import CommClosedError

    # Vectors travel as the arguments of tasks, so that a task can be run again.
    warnings.filterwarnings("ignore", "Sending large graph", module="distributed")
    try:
        yield
    except KilledWorker as error:
        raise ClusterError("Workers keep dying on one task. Give each more memory, or add workers.") from error
    except (CancelledError, CommClosedError) as error:
        raise ClusterError("The connection to the Dask scheduler was lost. Check it, and run this again.") from error
