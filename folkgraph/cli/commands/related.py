"""`folkgraph related`."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from folkgraph.cli.options import AsJson, with_option_group
from folkgraph.cli.output import note, print_json
from folkgraph.cli.rankings import print_entries
from folkgraph.cli.reading import Reading, with_reading_options
from folkgraph.cli.sources import Data, MaxAge, ModelPath, RankerOptions, resource_meant
from folkgraph.errors import InputError
from folkgraph.questions.requests import RelatedTo


@with_reading_options
@with_option_group("asked", RelatedTo)
def related(
    *,
    asked: RelatedTo,
    model: ModelPath = None,
    data: Data = None,
    max_age: MaxAge = 0,
    as_json: AsJson = False,
    reading: Reading,
) -> None:
    """List resources like a stored one or a draft, or new to a user.

    --resource also takes a stored resource's title. After `train --embed`, the meaning of texts counts too.
    """
    ranker = RankerOptions(data=data, max_age=max_age).open(reading, times=True)
    ranker.model = ranker.model.at(model)
    from folkgraph.questions import likeness

    asked = replace(asked, resource=asked.resource and resource_meant(ranker.vocabulary, asked.resource))
    if data and asked.resource and not asked.is_draft and ranker.vocabulary.find("resource", asked.resource) is None:
        asked = _as_draft(asked, data, reading)
    answer = likeness.related(ranker, asked)
    for node in answer["unknown"]:
        if node["kind"] != "resource":
            outcome = "these are the best overall" if answer["global"] else "it played no part"
            note(f"The {node['kind']} {node['name']!r} is unknown, so {outcome}.")
    if as_json:
        print_json(answer)
    elif answer["resources"]:
        print_entries("resource", answer["resources"], 0.0, "title", "reason")
    else:
        note("This user has tagged every resource." if asked.user else "No resource shares a tag or a word with it.")


def _as_draft(asked: RelatedTo, data: Path, reading: Reading) -> RelatedTo:
    """An entry with no tag is no resource of the folksonomy, but the file has its title and text."""
    if data.is_file():  # a pipe cannot be read again
        with suppress(InputError):  # nor is every tagging file a list of entries
            entries = reading.read_queries(data)
            if asked.resource in entries.resources:
                row = entries.resources.index(asked.resource)
                title, text = (column[row] if column else "" for column in (entries.titles, entries.texts))
                return replace(asked, title=title, text=text)
    return asked
