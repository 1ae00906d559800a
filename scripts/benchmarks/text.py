"""Tags from text: accuracy against omikuji and nearest neighbours, and what text costs in time and memory."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import omikuji
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from sklearn.datasets import dump_svmlight_file
from sklearn.feature_extraction.text import TfidfVectorizer

from folkgraph import FolkRank, Folksonomy, Query, evaluate
from folkgraph.data.scored import best
from folkgraph.data.splits import hold_out
from folkgraph.methods.learned.places import ModelPlace
from folkgraph.text.embeddings.embedder import Embedder
from folkgraph.text.embeddings.encoders import DEFAULT_ENCODER, Encoder
from folkgraph.text.words import Description, described
from scripts.benchmarks import inputs
from scripts.benchmarks.crawl import crawl, named, zipf
from scripts.benchmarks.timing import duration, median_seconds, print_table, with_memory

SETS = ["lobsters", "travel", "open-data"]
NEIGHBOURS = 20
CALLS = 300
WORDS_IN_A_TITLE, VOCABULARY = 8, 300_000


def labels_of(data: Folksonomy) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(data)), (data.resource_ids, data.tag_ids))).sign()


class TfIdf:
    """Words of the title, twice, of the address and of the text."""

    def fit(self, descriptions: list[Description]) -> sparse.csr_matrix:
        self._vectorizer = TfidfVectorizer(sublinear_tf=True, dtype=np.float32)
        return self._vectorizer.fit_transform(map(self._words, descriptions))

    def transform(self, descriptions: list[Description]) -> sparse.csr_matrix:
        return self._vectorizer.transform(map(self._words, descriptions))

    def _words(self, description: Description) -> str:
        return " ".join((description.title or "", *description.fields()))


class Embeddings:
    def __init__(self, embedder: Embedder) -> None:
        self.fit = self.transform = lambda some: embedder.of_resources([each.name for each in some], some)


class Neighbours:
    """The nearest resources, found by comparing with all, vote for their tags by cosine."""

    def __init__(self, space: TfIdf | Embeddings) -> None:
        self._space = space

    def fit(self, data: Folksonomy) -> None:
        self._tags, self._labels = data.tags, labels_of(data)
        self._known = self._space.fit(described(data, np.arange(len(data.resources))))

    def recommend(self, user: str, resource: str, k: int, *, time: object, title: str | None) -> list[str]:
        return next(self.recommend_many([Query(user, resource, (), title)], k))

    def recommend_many(self, queries: list[Query], k: int) -> Iterator[list[str]]:
        vectors = self._space.transform([Description(query.title, query.text, query.resource) for query in queries])
        for first in range(0, len(queries), 256):
            cosines = vectors[first : first + 256] @ self._known.T
            for row in cosines.toarray() if sparse.issparse(cosines) else cosines:
                nearest = best(row, NEIGHBOURS)
                yield self._tags.take(best(row[nearest] @ self._labels[nearest], k))


class Omikuji(Neighbours):
    """With the settings that its authors give for Bonsai, on every core."""

    def fit(self, data: Folksonomy) -> None:
        super().fit(data)
        settings = omikuji.Model.default_hyper_param()
        settings.cluster_balanced, settings.cluster_k, settings.max_depth = False, 100, 3
        with tempfile.TemporaryDirectory() as folder, (path := Path(folder, "training.txt")).open("wb") as file:
            file.write(b"%d %d %d\n" % (*self._known.shape, len(data.tags)))
            dump_svmlight_file(self._known, self._labels, file, multilabel=True)
            file.flush()
            self._model = omikuji.Model.train_on_data(str(path), settings)

    def recommend_many(self, queries: list[Query], k: int) -> Iterator[list[str]]:
        for row in self._space.transform([Description(query.title, query.text, query.resource) for query in queries]):
            found = self._model.predict(list(zip(row.indices.tolist(), row.data.tolist(), strict=True)), top_k=k)
            yield self._tags.take([tag for tag, _ in found])


def accuracy_rows(data: Folksonomy) -> Iterator[list[str]]:
    embedder = Embedder(Encoder.named(DEFAULT_ENCODER, download=True), ModelPlace.of_data(data).embeddings)
    FolkRank(data).tables.embeddings(embedder)  # so that no method's time includes the encoder
    peers = {
        "TF-IDF neighbours": Neighbours(TfIdf()),
        "omikuji": Omikuji(TfIdf()),
        "embedding neighbours": Neighbours(Embeddings(embedder)),
    }
    figures = evaluate(data, {**peers, "folkrank": "folkrank", "learned": "learned"}, split="time").methods
    figures["learned, with --embed"] = evaluate(data, "learned", split="time", embed=True).methods["learned"]
    for name, own in figures.items():
        sure = next((row for row in own["thresholds"] or () if row["min_score"] == 0.8 and row["tags"]), None)
        right = f"{sure['precision']:.0%} of {sure['tags']:,}" if sure else ""
        yield [name, f"{own['f1@5']:.3f}", right, duration(own["fit_seconds"])]


def each(ranker: FolkRank, queries: list[Query], **options: object) -> Callable[[], object]:
    def call(query: Query) -> object:
        return ranker.recommend(*query[:2], title=query.title, text=query.text, time=query.time, **options)

    return lambda: list(map(call, queries))


def cost_rows(ways: dict[str, Callable[[], object]], calls: int) -> Iterator[list[str]]:
    """Each against the first."""
    times = {name: median_seconds(work) / calls for name, work in ways.items()}
    yield from ([name, duration(taken), f"{taken / next(iter(times.values())):.2f}x"] for name, taken in times.items())


def suggestion_rows(data: Folksonomy) -> Iterator[list[str]]:
    """For known users, since without text there is nothing else to solve for."""
    held_out = hold_out(data, "time", seed=0)
    plain, embedded = (
        FolkRank(held_out.training),
        FolkRank(held_out.training, model=ModelPlace(embeddings=ModelPlace.of_data(data).embeddings)),
    )
    queries = [Query(*parts) for parts in held_out.queries if plain.data.find("user", parts[0]) is not None]
    queries = queries[:: len(queries) // CALLS + 1]
    plain.train()
    embedded.train(embed=True)
    encode = embedded.model.embedder().of_drafts
    ways = {
        "exact, without text": each(plain, [Query(query.user) for query in queries]),
        "exact, with text": each(plain, queries),
        "learned": each(plain, queries, method="learned"),
        "learned, with --embed and its encoder": each(embedded, queries, method="learned"),
        "that encoder alone": lambda: [encode([Description(query.title, query.text)]) for query in queries],
    }
    return cost_rows(ways, len(queries))


def titled(resources: int) -> Folksonomy:
    """A crawl with a tenth as many tags as resources. A title has a word that goes with a tag, and common ones."""
    data, random = crawl(round(resources * 18 / 3.7)), np.random.default_rng(0)
    tags = data.tag_ids % (resources // 10)
    data = Folksonomy.from_ids(
        *(data.names(kind).array for kind in ("user", "tag", "resource")),
        data.user_ids,
        tags,
        data.resource_ids,
        data.times,
    )
    letters = random.integers(ord("a"), ord("z") + 1, (VOCABULARY, 6), np.uint8)
    words, subject = pa.array(letters.view("S6").ravel()).cast(pa.string()), np.zeros(len(data.resources), int)
    subject[data.resource_ids] = data.tag_ids
    common = (words.take(zipf(random.random(len(subject)), VOCABULARY, offset=2)) for _ in range(WORDS_IN_A_TITLE - 1))
    titles = pc.binary_join_element_wise(named("about", subject), *common, " ")
    return replace(data, titles=titles.cast(pa.large_string()))


def scale_rows(sizes: tuple[int, ...] = (100_000, 1_000_000)) -> Iterator[list[str]]:
    for size in sizes:
        ranker = FolkRank(data := titled(size))
        taken, grown = with_memory(partial(getattr, ranker.tables, "text"))
        rows = np.random.default_rng(0).integers(len(data), size=CALLS)
        users, resources = data.users.take(data.user_ids[rows]), data.resource_ids[rows]
        known = list(map(Query, users, data.resources.take(resources)))
        new = [
            Query(user, "https://example.org/new", (), title)
            for user, (title, *_) in zip(users, described(data, resources), strict=True)
        ]
        plain, with_text = (median_seconds(each(ranker, queries, fast=True)) / CALLS for queries in (known, new))
        sizes_of = [f"{len(data.resources):,}", f"{len(data.tags):,}", duration(taken), f"{grown / 1e9:.2f} GB"]
        yield [*sizes_of, duration(plain), duration(with_text), f"{with_text / plain:.1f}x"]


def main() -> None:
    for name, data in inputs.chosen(__doc__, SETS):
        print_table(
            f"The latest tenth, {name}", ["method", "F1@5", "right at 0.8 or more", "training"], accuracy_rows(data)
        )
        print_table(f"One top five, {name}", ["", "time", "cost"], suggestion_rows(data))
    header = ["titled resources", "tags", "building the index", "memory", "fast", "fast, with text", "cost"]
    print_table("The text index on a generated crawl", header, scale_rows())


if __name__ == "__main__":
    main()
