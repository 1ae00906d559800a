"""The methods of a graph that tidy its tags."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from folkgraph.data.columns import quote
from folkgraph.errors import UnknownNameError
from folkgraph.jobs.forgetting import forget_gone
from folkgraph.jobs.ranks import Ranks
from folkgraph.jobs.typed_names import Name, checked_name, listed_tags
from folkgraph.settings import check_k
from folkgraph.store.editable import editable_state
from folkgraph.store.merging import Merged, merge_tags
from folkgraph.store.removal import unknown
from folkgraph.store.state import stored_state
from folkgraph.store.statements import statement

if TYPE_CHECKING:
    from folkgraph.methods.merges.proposals import SimilarTags


class Tags(Ranks):
    def merge_tags(self, tags: Iterable[Name] | Name, into: Name, *, dry_run: bool = False) -> Merged:
        """Give the assignments of `tags` to `into`, which may be new. Later loads and queries follow."""
        typed = listed_tags(tags)
        checked_name(into, "tag")

        def work() -> Merged:
            if (state := editable_state(self._database)) is None:
                raise unknown({"tag": typed[:1]})
            *names, tag = (checked_name(name, "tag", keep_case=state.keep_case) for name in (*typed, into))
            merged = merge_tags(self._database, list(dict.fromkeys(names)), tag, self._progress, dry_run=dry_run)
            if not dry_run:
                forget_gone(self._database, self._progress)
            return merged

        return self._across_restart(work)

    def similar_tags(self, tag: Name | None = None, k: int = 20) -> list["SimilarTags"]:
        """The likeliest merges, or those that involve one tag. It changes nothing."""
        from folkgraph.data.vocabulary import Vocabulary
        from folkgraph.methods.merges.proposals import similar_tags

        check_k(k)
        data = self.snapshot(times=False).data
        if tag is None:
            return similar_tags(data, k)
        name = checked_name(tag, "tag", keep_case=data.keep_case)
        return similar_tags(data, k, Vocabulary.of(data, self.aliases()).require("tag", name))

    def aliases(self) -> dict[str, str]:
        stored_state(self._database)  # refuses a newer format
        return super().aliases()

    def forget_alias(self, alias: Name) -> None:
        """Let a merged name be a tag of its own again. The assignments that were merged stay where they are."""
        state = editable_state(self._database)
        name = checked_name(alias, "tag", keep_case=bool(state and state.keep_case))
        if not self._database.write(statement("delete_aliases"), name=name, tag=None)[0]["aliases"]:
            raise UnknownNameError(f"There is no alias {quote(name)}. `folkgraph tags aliases` lists them.")
