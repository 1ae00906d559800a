"""`folkgraph recommend`."""

import csv
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from folkgraph.cli.options import AsJson, Candidates, Cluster, with_candidates, with_option_group
from folkgraph.cli.output import counted, note, print_json, visible
from folkgraph.cli.rankings import print_explanations, print_rankings
from folkgraph.cli.reading import Reading, with_reading_options
from folkgraph.cli.reporting import showing_progress
from folkgraph.cli.sources import ModelPath, RankerOptions, resource_meant, with_ranker_options
from folkgraph.cluster import client_of
from folkgraph.methods.catalogue import DEFAULT, LEARNED, USING_TIMES
from folkgraph.questions.requests import Recommend
from folkgraph.settings import VARIANT

if TYPE_CHECKING:
    from datetime import datetime

    from distributed import Client

    from folkgraph.data import Queries
    from folkgraph.methods.folkrank import FolkRank
    from folkgraph.questions.answers import Suggestions

_OF_ONE_POST = "resource", "tag", "title", "text", "time", "explain"


@with_reading_options
@with_option_group("asked", Recommend)
@with_ranker_options
def recommend(
    *,
    asked: Recommend,
    time: Annotated[
        str | None, typer.Option(metavar="DATE", help="When the post is made, for the methods bll and learned.")
    ] = None,
    candidates: Candidates = None,
    batch: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Bookmarks, or a table of user, resource and optionally title, text, time."),
    ] = None,
    model: ModelPath = None,
    options: RankerOptions,
    cluster: Cluster = None,
    as_json: AsJson = False,
    reading: Reading,
) -> None:
    """Suggest tags for a post, also by a new user or on a new resource.

    --resource also takes a stored resource's title. With --batch, --user is the owner of files that have no user.
    """
    asked = replace(asked, time=_moment(time, reading) if time else None)
    _check(asked, options, batch, model, cluster)
    asked = replace(asked, candidate=with_candidates(asked.candidate, candidates))
    if batch:
        reading = replace(reading, user=asked.user)
        queries = reading.read_queries(batch)
        ranker = _ranker(asked, options, reading, model, queries.resources, bool(queries.titles or queries.texts))
        with client_of(cluster) as client:
            _print_batch(_recommend_all(ranker, asked, queries, client), as_json)
        return
    ranker = _ranker(asked, options, reading, model, [asked.resource or ""], bool(asked.title or asked.text))
    from folkgraph.questions import suggestions

    asked = replace(asked, resource=asked.resource and resource_meant(ranker.vocabulary, asked.resource))
    # JSON states its error bound, as it does over HTTP. A table has no place for one, so its scores converge.
    _print_one(suggestions.recommend(ranker, asked, precise=not as_json), asked, as_json)


def _check(
    asked: Recommend, options: RankerOptions, batch: Path | None, model: Path | None, cluster: str | None
) -> None:
    if batch and (given := [f"--{field}" for field in _OF_ONE_POST if getattr(asked, field)]):
        raise typer.BadParameter(f"--batch takes its posts from the file, so it does not go with {', '.join(given)}.")
    if cluster and not batch:
        raise typer.BadParameter("--cluster spreads many posts over its workers, so it goes with --batch.")
    if all(value is None for value in (batch, asked.user, asked.resource, asked.tag, asked.title, asked.text)):
        raise typer.BadParameter("Describe a post with --user, --resource, --title or --text, or many with --batch.")
    if options.variant != VARIANT and asked.method not in (None, DEFAULT):
        raise typer.BadParameter("--variant chooses the kind of folkrank, so it does not go with another --method.")
    if model and asked.method != LEARNED:
        raise typer.BadParameter("--model goes with --method learned.")


def _ranker(
    asked: Recommend, options: RankerOptions, reading: Reading, model: Path | None, resources: list[str], words: bool
) -> "FolkRank":
    """A database is quicker to export without times. Words need them, and a new resource's address counts as words."""
    ranker = options.open(reading, times=(times := words or asked.method in USING_TIMES))
    if not (times or options.data) and any(
        ranker.vocabulary.find("resource", name) is None for name in resources if name
    ):
        ranker = options.open(reading, times=True)
    ranker.model = ranker.model.at(model)
    if asked.fast:
        note("This is approximate: --fast looks only at the neighbourhood of the seeds.")
    return ranker


def _moment(text: str, reading: Reading) -> "datetime | None":
    from folkgraph.data import parse_times
    from folkgraph.data.columns import RowError
    from folkgraph.data.posts import to_datetime

    try:
        return to_datetime(int(parse_times([text], reading.time_format)[0]))
    except RowError as error:
        raise typer.BadParameter(f"--time: {error.problem}") from None


def _print_one(answer: "Suggestions", asked: Recommend, as_json: bool) -> None:
    for node in answer["unknown"]:
        # A new resource is the usual case, and its address counts.
        if node["kind"] != "resource" or answer["global"]:
            note(f"The {node['kind']} {node['name']!r} is unknown, so it played no part.")
        elif not (asked.title or asked.text):
            note(f"The resource {node['name']!r} is unknown. Its --title or --text would give better tags.")
    if answer["global"]:
        note("Nothing about this post is known, so these are the globally best tags.")
    if as_json:
        print_json(answer)
    elif answer["tags"]:
        print_rankings(answer)
        print_explanations(answer)
    elif asked.min_score is not None:
        note(f"No tag scores {asked.min_score:g} or more.")
    else:
        note("There is no tag to suggest." + " Are the candidates tags of this data?" * (asked.candidate is not None))


def _recommend_all(
    ranker: "FolkRank", asked: Recommend, queries: "Queries", client: "Client | None"
) -> Iterator["Suggestions"]:
    from folkgraph.data.posts import to_datetime
    from folkgraph.questions.suggestions import recommend_many
    from folkgraph.ranking.queries import Query

    times = repeat(None) if queries.times is None else map(to_datetime, queries.times.tolist())
    titles, texts = queries.titles or repeat(None), queries.texts or repeat(None)
    posts = map(Query, queries.users, queries.resources, repeat(()), titles, times, texts)
    answers = recommend_many(ranker, asked, posts, client)  # a method with no model fails before the header is printed

    def counting() -> Iterator["Suggestions"]:
        incomplete = 0
        with showing_progress("Recommending", bar=not sys.stdout.isatty()) as progress:
            for done, answer in enumerate(answers, 1):
                incomplete += bool(answer["unknown"])
                progress("Recommending", done, len(queries))
                yield answer
        if incomplete:
            note(f"{incomplete:,} of {len(queries):,} rows have an unknown user or resource.")

    return counting()


def _print_batch(answers: Iterable["Suggestions"], as_json: bool) -> None:
    """JSON Lines or CSV: an aligned table would have to wait for the last row."""
    from folkgraph.data import formula_safe
    from folkgraph.data.display import right_digits

    if as_json:
        for answer in answers:
            print_json(answer)
        return
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["user", "resource", "position", "tag", "score"])
    rough = 0
    for answer in answers:
        post = [formula_safe(visible(name or "")) for name in (answer["user"], answer["resource"])]
        for position, tag in enumerate(answer["tags"], 1):
            score = right_digits(tag["score"], answer["error_bound"])
            rough += score.startswith("~")  # the column stays numeric, for the programs that read it
            table.writerow([*post, position, formula_safe(visible(tag["name"])), score.removeprefix("~")])
    if rough:
        note(f"No digit is proven for {counted(rough, 'score')}. --json gives each list's error bound.")
