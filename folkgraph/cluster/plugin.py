"""The one part that needs Dask in order to be imported."""

from distributed import WorkerPlugin


class Holder(WorkerPlugin):
    """The scheduler hands a plugin to every worker before its first task."""

    def __init__(self, shared: object) -> None:
        self.shared = shared
