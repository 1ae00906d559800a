"""`folkgraph related`."""

from dataclasses import replace

from folkgraph.cli.options import AsJson, with_option_group
from folkgraph.cli.output import note, print_json
from folkgraph.cli.rankings import print_entries
from folkgraph.cli.reading import Reading, with_reading_options
from folkgraph.cli.sources import Data, MaxAge, ModelPath, RankerOptions, resource_meant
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
