"""The methods of a graph that look after the whole store."""

from dataclasses import asdict, dataclass

from folkgraph.jobs.edit_reports import RemovalReport
from folkgraph.jobs.forgetting import forget_gone
from folkgraph.jobs.freshness import model_place
from folkgraph.jobs.own_schema import clear_mapped
from folkgraph.jobs.session import Session
from folkgraph.jobs.snapshots import delete_snapshots
from folkgraph.store.clearing import clear
from folkgraph.store.editable import editable_state
from folkgraph.store.findings import UNFORGOTTEN
from folkgraph.store.repairs import REPAIRS
from folkgraph.store.state import count, stored_state

_EXAMPLES = 3


@dataclass(frozen=True)
class Problem:
    name: str
    description: str
    count: int
    examples: tuple[str, ...]


@dataclass(frozen=True)
class CheckReport:
    found: tuple[Problem, ...]
    problems: tuple[Problem, ...]  # that remain: without a repair, all that were found

    @property
    def ok(self) -> bool:
        return not self.problems


class Upkeep(Session):
    def check(self, *, repair: bool = False) -> CheckReport:
        """Find what breaks the schema's rules, and with `repair` mend what is unambiguous."""
        return self._across_restart(lambda: self._check(repair))

    def clear(self, *, dry_run: bool = False) -> RemovalReport:
        """Remove all that folkgraph put in the database, and its model. A mapped graph's assignments stay."""
        return self._across_restart(lambda: self._clear(dry_run))

    def _check(self, repair: bool) -> CheckReport:
        if editable_state(self._database) is None:
            return CheckReport((), ())
        found = self._problems()
        if not (repair and found):
            return CheckReport(found, found)
        for done, (fault, mend) in enumerate(REPAIRS.items()):
            self._progress("Repairing", done, len(REPAIRS))
            with self._database.holding_ids():
                mend(self._database, fault.find(self._database))
        forget_gone(self._database, self._progress, removed=True)
        return CheckReport(found, self._problems())

    def _clear(self, dry_run: bool) -> RemovalReport:
        state = stored_state(self._database)
        if dry_run:
            counts = count(self._database)
            sizes = (counts.assignments, counts.posts) if state and not state.mapping else ()
            return RemovalReport(*sizes, atomic=True, dry_run=True)
        model_place(self._database).remove()  # first, while the store still says which it is
        clear_mapped(self._database)
        removed, atomic = clear(self._database, self._progress)
        delete_snapshots(self._database)
        return RemovalReport(**asdict(removed), atomic=atomic, dry_run=False)

    def _problems(self) -> tuple[Problem, ...]:
        faults, problems = [*REPAIRS, UNFORGOTTEN], []
        for done, fault in enumerate(faults):
            self._progress("Checking", done, len(faults))
            if rows := fault.find(self._database):
                examples = tuple(row["example"] for row in rows[:_EXAMPLES] if row["example"])
                problems.append(Problem(fault.name, fault.description, len(rows), examples))
        return tuple(problems)
