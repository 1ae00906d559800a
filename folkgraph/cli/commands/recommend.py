"""`folkgraph recommend`."""

import csv
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from folkgraph.cli.options import AsJson, Cluster, Explain, K, checked
from folkgraph.cli.output import note, print_json, progress_bars, visible
from folkgraph.cli.ranker import Model, RankerOptions, with_ranker_options
from folkgraph.cli.rankings import print_explanations, print_rankings
from folkgraph.cli.reading import Reading, with_reading_options
from folkgraph.cli.seeds import resources_meant
from folkgraph.cluster import client_of
from folkgraph.methods.catalogue import DEFAULT, LEARNED, METHODS, USING_TIMES, VARIANT_OF, check_method
from folkgraph.settings import VARIANT

if TYPE_CHECKING:
    from datetime import datetime

    from folkgraph.data import Folksonomy, Queries
    from folkgraph.methods.folkrank import FolkRank
    from folkgraph.ranking.results import Recommendation

_APPROXIMATE = "This is approximate: --fast looks only at the neighbourhood of the seeds."


@with_reading_options
@with_ranker_options
def recommend(
    *,
    user: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Who is tagging. With --batch, the owner of files that have no user."),
    ] = None,
    resource: Annotated[str | None, typer.Option(metavar="NAME", help="What is tagged, by name or title.")] = None,
    tag: Annotated[list[str] | None, typer.Option(metavar="NAME", help="A tag typed so far. Repeatable.")] = None,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="Its words that are tags become seeds.")] = None,
    batch: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Bookmarks, or a table of user, resource and optionally time and title."),
    ] = None,
    time: Annotated[
        str | None, typer.Option(metavar="DATE", help="When the post is made, for the methods bll and learned.")
    ] = None,
    method: Annotated[
        str, typer.Option(metavar="NAME", callback=checked(check_method), help=f"One of {', '.join(METHODS)}.")
    ] = DEFAULT,
    model: Model = None,
    k: K = 5,
    fast: Annotated[
        bool, typer.Option("--fast", help="Approximate, at a cost that the graph's size leaves alone.")
    ] = False,
    explain: Explain = False,
    options: RankerOptions,
    cluster: Cluster = None,
    as_json: AsJson = False,
    reading: Reading,
) -> None:
    """Suggest tags for a user and a resource, new ones included."""
    post = {"--resource": resource, "--tag": tag, "--title": title, "--time": time, "--explain": explain or None}
    if batch and (given := [option for option, value in post.items() if value is not None]):
        raise typer.BadParameter(f"--batch takes its posts from the file, so it does not go with {', '.join(given)}.")
    if cluster and not batch:
        raise typer.BadParameter("--cluster spreads many posts over its workers, so it goes with --batch.")
    if all(value is None for value in (batch, user, resource, tag, title)):
        raise typer.BadParameter("Name a post with --user and --resource, or many with --batch FILE.")
    _check_method(method, options, model, fast=fast, explain=explain)
    if batch:
        reading = replace(reading, user=user)
    queries, moment = reading.read_queries(batch) if batch else None, _moment(time, reading)
    recommender = _recommender(method, options, reading, model)
    if fast:
        note(_APPROXIMATE)
    if queries is not None:
        with client_of(cluster) as client:
            _print_batch(queries, _recommend_all(recommender, queries, k, fast, client), as_json)
        return
    data = recommender.data
    (resource,) = resources_meant(data, [resource or ""])
    found = recommender.recommend(
        user, resource, k, tags=tag or (), title=title, time=moment, fast=fast, explain=explain
    )
    _print_one(data, found, as_json)


def _check_method(method: str, options: RankerOptions, model: Path | None, *, fast: bool, explain: bool) -> None:
    if fast and explain:
        raise typer.BadParameter("--explain takes exact solves, so it does not go with --fast.")
    if (fast or explain) and method not in VARIANT_OF:
        raise typer.BadParameter(f"--fast and --explain go only with the methods {', '.join(VARIANT_OF)}.")
    if options.variant != VARIANT and method != DEFAULT:
        raise typer.BadParameter("--variant chooses the kind of folkrank, so it does not go with another --method.")
    if model and method != LEARNED:
        raise typer.BadParameter("--model goes with --method learned.")


def _recommender(method: str, options: RankerOptions, reading: Reading, model: Path | None) -> "FolkRank":
    ranker = options.open(reading, times=method in USING_TIMES)
    ranker.method, ranker.model = method, ranker.model.at(model)
    return ranker


def _moment(text: str | None, reading: Reading) -> "datetime | None":
    from folkgraph.data import parse_times
    from folkgraph.data.columns import RowError
    from folkgraph.data.posts import to_datetime

    try:
        return to_datetime(int(parse_times([text], reading.time_format)[0])) if text else None
    except RowError as error:
        raise typer.BadParameter(f"--time: {error.problem}") from None


def _print_one(data: "Folksonomy", recommendation: "Recommendation", as_json: bool) -> None:
    from folkgraph.questions.documents import recommendation_document, with_neighbours_titled

    for kind, name in recommendation.unknown:
        note(f"The {kind} {name!r} is unknown, so it played no part.")
    if recommendation.is_global:
        note("Nothing about this post is known, so these are the globally best tags.")
    document = with_neighbours_titled(data, recommendation_document(recommendation), ["tag"])
    if as_json:
        print_json(document)
    else:
        print_rankings(document)
        print_explanations(document)


def _recommend_all(
    recommender: "FolkRank", queries: "Queries", k: int, fast: bool, client: Any
) -> Iterator["Recommendation"]:
    from folkgraph.data.posts import to_datetime
    from folkgraph.ranking.queries import Query

    times = repeat(None) if queries.times is None else map(to_datetime, queries.times.tolist())
    asked = map(Query, queries.users, queries.resources, repeat(()), queries.titles or repeat(None), times)
    results = recommender.recommend_many(asked, k, fast=fast, client=client)
    incomplete = 0
    with progress_bars(wanted=not sys.stdout.isatty()) as progress:
        for done, recommendation in enumerate(results, 1):
            incomplete += bool(recommendation.unknown)
            progress("Recommending", done, len(queries))
            yield recommendation
    if incomplete:
        note(f"{incomplete:,} of {len(queries):,} rows have an unknown user or resource, which played no part.")


def _print_batch(queries: "Queries", recommendations: Iterable["Recommendation"], as_json: bool) -> None:
    """JSON Lines or CSV: an aligned table would have to wait for the last row."""
    from folkgraph.data import formula_safe
    from folkgraph.questions.documents import recommendation_document

    table = csv.writer(sys.stdout, lineterminator="\n")
    if not as_json:
        table.writerow(["user", "resource", "position", "tag", "score"])
    for recommendation, user, resource in zip(recommendations, queries.users, queries.resources, strict=True):
        if as_json:
            print_json({"user": user, "resource": resource, **recommendation_document(recommendation)})
            continue
        for position, (name, score) in enumerate(recommendation, 1):
            cells = [formula_safe(visible(text)) for text in (user, resource, name)]
            table.writerow([*cells[:2], position, cells[2], f"{score:.6g}"])
