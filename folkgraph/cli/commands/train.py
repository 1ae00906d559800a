"""`folkgraph train`."""

from dataclasses import asdict
from typing import Annotated

import typer

from folkgraph.cli.options import AsJson, Embed, Encoder
from folkgraph.cli.output import note, print_json
from folkgraph.cli.reading import Reading, with_reading_options
from folkgraph.cli.reporting import showing_progress
from folkgraph.cli.sources import Data, ModelPath, RankerOptions


@with_reading_options
def train(
    embed: Embed = False,
    encoder: Encoder = None,
    seed: Annotated[int, typer.Option(min=0, help="For the choice of posts to learn from.")] = 0,
    data: Data = None,
    model: ModelPath = None,
    as_json: AsJson = False,
    *,
    reading: Reading,
) -> None:
    """Fit the method `learned`, and check it against FolkRank.

    The model belongs to the database or file that it is trained on. New posts count in its recommendations at once,
    so it seldom needs to be run again.
    """
    from folkgraph.methods.learned.model import require_lightgbm

    require_lightgbm()  # before a server starts
    ranker = RankerOptions(data=data).open(reading, times=True)
    with showing_progress() as progress:
        ranker.progress = progress
        report = ranker.train(embed=embed, encoder=encoder, seed=seed, model=model)
    if as_json:
        extras = {"beats_folkrank": report.beats_folkrank, "warning": report.warning, "model": str(ranker.model.path)}
        print_json(asdict(report) | extras)
    elif report.training_posts:
        print(
            f"Trained on {report.training_posts:,} posts in {report.seconds:.1f} s. On {report.validation_posts:,} "
            f"others, F1@5 is {report.f1:.3f}, and FolkRank's is {report.folkrank_f1:.3f}."
        )
    if report.warning:
        note(report.warning)
