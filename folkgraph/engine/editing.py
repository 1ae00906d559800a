"""The methods of a graph that change its assignments."""

from time import perf_counter

from folkgraph.data import Folksonomy
from folkgraph.engine.managed import Managed
from folkgraph.engine.reports import LoadReport
from folkgraph.engine.session import Session
from folkgraph.errors import InputError
from folkgraph.store.load import load


class Editing(Session):
    def load(self, data: Folksonomy) -> LoadReport:
        """Add the assignments that are not there yet. It does not rank. After an interruption, run it again."""
        if not isinstance(data, Folksonomy):
            raise InputError(f"load() takes a Folksonomy, not {type(data).__name__}. Make one with folkgraph.read().")
        if not len(data):
            raise InputError("There are no assignments to load.")
        started = perf_counter()

        def work() -> tuple[int, bool]:
            if isinstance(self._source, Managed) and self._source.try_import(data):
                return len(data), True
            return load(self._database, data, self._progress), False

        return LoadReport(len(data), *self._across_restart(work), perf_counter() - started)
