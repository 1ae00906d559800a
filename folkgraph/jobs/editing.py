"""The methods of a graph that change its assignments. Each returns only after its commit."""

from collections.abc import Iterable
from dataclasses import asdict
from time import perf_counter
from typing import Any

from folkgraph.data import Folksonomy
from folkgraph.data.columns import quote
from folkgraph.data.files.assemble import refuse_crowded_posts
from folkgraph.errors import InputError
from folkgraph.jobs import loading
from folkgraph.jobs.edit_reports import LoadReport, PostReport, RemovalReport
from folkgraph.jobs.forgetting import forget_gone
from folkgraph.jobs.managed import Managed
from folkgraph.jobs.tags import Tags
from folkgraph.jobs.typed_names import Name, TypedPost, checked_name, listed_tags
from folkgraph.jobs.upkeep import Upkeep
from folkgraph.settings import KINDS, Kind
from folkgraph.store import removal
from folkgraph.store.adding import add_post
from folkgraph.store.aliases import read_aliases
from folkgraph.store.editable import editable_state
from folkgraph.store.load import load
from folkgraph.store.state import create_schema, prepare


class Editing(Tags, Upkeep):
    _has_schema = False

    def load(
        self, data: Folksonomy, *, sync: bool = False, replace: bool = False, dry_run: bool = False, force: bool = False
    ) -> LoadReport:
        """Add the assignments that are not there yet. It does not rank. After an interruption, run it again.

        `sync` also removes what else the data's users have, and `replace` what else anyone has. Either needs `force`
        to remove over half of what it covers, or with data that was not read whole.
        """
        if not isinstance(data, Folksonomy):
            raise InputError(f"load() takes a Folksonomy, not {type(data).__name__}. Make one with folkgraph.read().")
        if sync and replace:
            raise InputError("Give either sync, for the data's users, or replace, for the whole store.")
        if not (len(data) or ((sync or replace) and (force or dry_run))):
            hint = " To empty the store with them, add --yes (in Python, force=True)." if replace else ""
            raise InputError(f"There are no assignments to load.{hint}")
        refuse_crowded_posts(data)
        if dry_run:
            return loading.preview(self._database, data, self._progress, sync=sync or replace, everyone=replace)
        if (sync or replace) and not force:
            loading.refuse_incomplete(data)
        started = perf_counter()

        def work() -> LoadReport:
            if isinstance(self._source, Managed) and self._source.try_import(data):
                return loading.report(data, len(data), started, imported=True)
            if sync or replace:
                added, removed = loading.synchronise(
                    self._database, data, self._progress, everyone=replace, force=force
                )
                return loading.report(data, added, started, removed=removed)
            added = load(self._database, data, self._progress)
            forget_gone(self._database, self._progress)
            return loading.report(data, added, started)

        return self._across_restart(work, repeatable=True)

    def add(
        self,
        user: Name,
        resource: Name,
        tags: Iterable[Name] | Name,
        *,
        title: str | None = None,
        text: str | None = None,
        at: Any = None,
        replace: bool = False,
    ) -> PostReport:
        """Add tags to a post, or with `replace` make them its only ones. `at` is a datetime or text, by default now."""
        post = TypedPost.of(user, resource, tags, title, text, at)

        def work() -> PostReport:
            state = editable_state(self._database)
            if state is None:
                prepare(self._database, keep_case=False)
            elif not self._has_schema:  # a load that was killed after its import leaves none
                create_schema(self._database)
            self._has_schema = True
            data = post.as_data(keep_case=bool(state and state.keep_case))
            written = add_post(self._database, data, replace=replace)
            if replace:
                forget_gone(self._database, self._progress, removed=written.removed.assignments > 0)
            counts = written.added, written.removed.assignments
            return PostReport(data.users[0], data.resources[0], written.tags, written.title, post.at, *counts)

        return self._across_restart(work)

    def remove(
        self,
        *,
        user: Name | None = None,
        tag: Iterable[Name] | Name | None = None,
        resource: Name | None = None,
        dry_run: bool = False,
    ) -> RemovalReport:
        """Remove all that one name has; or with a user and a resource, their post; or with `tag` too, only that tag.

        For a post, `tag` may be several names. Those that it has go in one transaction, and it must have one.
        """
        given: dict[Kind, list[str]] = {}
        for kind, name in zip(KINDS, (user, tag, resource), strict=True):
            if name is not None:
                given[kind] = listed_tags(name) if kind == "tag" else [checked_name(name, kind)]  # type: ignore[arg-type]
        if not given or ("tag" in given and len(given) < 3 and sum(map(len, given.values())) > 1):
            raise InputError(
                "Name what to remove: a user, a tag or a resource; a user and a resource, for their post; "
                "or those two and some tags, to take them from the post."
            )

        def work() -> RemovalReport:
            target = self._stored_names(given)
            if dry_run:
                return RemovalReport(**asdict(removal.measure(self._database, target)), atomic=True, dry_run=True)
            try:
                removed, atomic = removal.remove(self._database, target, self._progress)
            except InputError:  # it may be the repeat of a removal that was killed after its commit
                forget_gone(self._database, self._progress)
                raise
            forget_gone(self._database, self._progress, removed=True)
            return RemovalReport(**asdict(removed), atomic=atomic, dry_run=False)

        return self._across_restart(work)

    def _stored_names(self, given: dict[Kind, list[str]]) -> dict[Kind, list[str]]:
        state = editable_state(self._database)
        if "tag" not in given:
            return given
        tags = [checked_name(tag, "tag", keep_case=bool(state and state.keep_case)) for tag in given["tag"]]
        aliases = read_aliases(self._database)
        if len(given) == 1 and tags[0] in aliases:  # following it would remove far more than was named
            raise InputError(
                f"{quote(tags[0])} was merged into {quote(aliases[tags[0]])}. Name that tag to remove them both, or "
                "forget only the alias with `folkgraph tags aliases --forget`."
            )
        return {**given, "tag": list(dict.fromkeys(aliases.get(tag, tag) for tag in tags))}
