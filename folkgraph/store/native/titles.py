"""What the library's `suggest_tags_for_title` reads beside the lists: indexes, and a few numbers on each tag."""

from collections.abc import Sequence

from folkgraph.store.database import Database, unlogged
from folkgraph.store.state import index_names, write_state
from folkgraph.store.statements import statement

TITLE_INDEX = "folkgraph_resource_title"
_TAG_INDEXES = {"folkgraph_tag_mention": "mentionKey", "folkgraph_tag_prior": "suggestionPrior"}
TITLE_KEYS = ("title", "commonWords", "mentionTrust", *_TAG_INDEXES.values())
_TAGS_AT_ONCE = 5_000


def write_title_facts(database: Database, tags: dict[str, Sequence[object]], common_words: list[str]) -> None:
    """`tags` has the columns of `write_tags`. The full-text index comes last, as a sign that the rest is there."""
    for first in range(0, len(tags["names"]), _TAGS_AT_ONCE):
        columns = {name: column[first : first + _TAGS_AT_ONCE] for name, column in tags.items()}
        database.write(statement("native/titles/write_tags"), **unlogged(columns))
    database.write(statement("native/titles/clear_unused_tags"))
    write_state(database, commonWords=common_words)
    commands = {
        name: statement("indexes/create_index", "tag", name=name, key=key) for name, key in _TAG_INDEXES.items()
    }
    commands[TITLE_INDEX] = statement("native/titles/create_index", name=TITLE_INDEX)
    present = index_names(database)
    for name, command in commands.items():
        if name not in present:  # even a command that changes nothing would wait for other writers
            database.alter(command)


def await_title_indexes(database: Database) -> None:
    for name in _title_indexes(database):
        database.read(statement("indexes/await_index"), name=name)


def drop_title_indexes(database: Database) -> None:
    for name in _title_indexes(database):
        database.alter(statement("indexes/drop_index", name=name))


def _title_indexes(database: Database) -> list[str]:
    return [name for name in index_names(database) if name == TITLE_INDEX or name in _TAG_INDEXES]
