import pickle
import shutil
import sqlite3
import sys
from contextlib import closing

import numpy as np
import pytest

from folkgraph import FolkRank, InputError, MissingExtraError, read
from folkgraph.data import write
from folkgraph.text.embeddings import embedder as embeddings
from folkgraph.text.embeddings import encoders
from folkgraph.text.embeddings.cache import EmbeddingCache
from folkgraph.text.embeddings.embedder import Embedder, EmbeddingIndex
from folkgraph.text.embeddings.encoders import DEFAULT_ENCODER, Encoder
from tests.text.sites import START, posts, site

ROWS = list(posts(300))


@pytest.fixture(scope="module")
def encoder():
    try:
        return Encoder.named("english", download=True)
    except InputError as error:
        pytest.skip(str(error))


@pytest.fixture
def folder(encoder, tmp_path):
    return shutil.copytree(encoders._downloaded(DEFAULT_ENCODER, False), tmp_path / "encoder")


@pytest.fixture
def encoded(monkeypatch):
    texts, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, some: texts.extend(some) or encode(self, some))
    return texts


def saved(rows, path):
    write(site(rows), path)
    return read(path)


def test_meaning_finds_a_tag_with_no_word_in_common(encoder):
    ranker = FolkRank(site(ROWS), method="learned")
    ranker.train(embed=True)
    found = ranker.related(title="Baking dough with yeast", k=5)
    assert all("bread" in tags for _, page, tags, *_ in ROWS if page in dict(found))
    assert len(found) == 5
    assert "bread" in dict(ranker.recommend(k=2, title="Baking dough with yeast"))
    assert pickle.loads(pickle.dumps(ranker)).recommend(title="Baking") == ranker.recommend(title="Baking")
    assert len(ranker.recommend("user-1")) == len(ranker.recommend(None, ROWS[0][1])) == 5


def test_only_new_texts_are_encoded_and_what_is_gone_leaves_the_cache(encoder, encoded, tmp_path):
    steps, path = [], tmp_path / "posts.jsonl"
    FolkRank(saved(ROWS, path), progress=lambda *step: steps.append(step[0])).train(embed=True)
    assert "Encoding resources" in steps
    encoded.clear()
    ranker = FolkRank(saved([*ROWS[1:], ("ann", "fresh", ["jazz"], "A fresh title", None, START)], path))
    ranker.recommend("ann", "fresh", method="learned")
    assert encoded == ["A fresh title"]
    file = ranker.model.path.with_suffix(".embeddings")
    assert b"fresh" not in file.read_bytes()
    vector = encoder.encode(["A fresh title"]).astype("<f2").tobytes()
    assert vector in file.read_bytes()
    ranker.model.embeddings.forget("resource", ["fresh"])
    assert vector not in file.read_bytes()
    ranker.train(embed=True)
    with closing(sqlite3.connect(file)) as cache:
        assert cache.execute("SELECT count(*) FROM vectors").fetchone() <= (len(ROWS) + 7,)


def test_a_damaged_cache_is_made_again(encoder, tmp_path):
    (path := tmp_path / "cache").write_bytes(b"no database" * 200)
    first = Embedder(encoder, EmbeddingCache(path)).of_tags(["rye"])
    assert first == pytest.approx(encoder.encode(["rye"]), abs=1e-3)
    assert first.astype("<f2").tobytes() in path.read_bytes()


def test_clusters_find_nearly_all_of_the_nearest(encoder, monkeypatch):
    monkeypatch.setattr(embeddings, "COMPARED", 80)
    index = EmbeddingIndex(site(ROWS), Embedder(encoder, EmbeddingCache()))
    vectors, shared = index.of(np.arange(len(ROWS))), 0
    for vector in vectors[:40]:
        shared += len({*index.similar(vector, 10).resources} & {*np.argsort(-(vectors @ vector))[:10]})
    assert shared >= 360


def test_a_folder_that_goes_or_is_damaged_is_named(folder):
    ranker = FolkRank(site(ROWS[:200]), method="learned")
    ranker.train(encoder=folder)
    assert ranker.recommend(title="Rye loaf", among=["bread", "jazz"])[0].name == "bread"
    encoders._opened.cache_clear()
    (folder / "onnx" / "model.onnx").write_bytes(b"damaged")
    with pytest.raises(InputError, match="is damaged"):
        ranker.recommend(title="Rye loaf")
    (folder / "tokenizer.json").unlink()
    with pytest.raises(InputError, match=r"needs the files tokenizer\.json"):
        ranker.recommend(title="Rye loaf")
    shutil.rmtree(folder)
    with pytest.raises(InputError, match="does not exist"):
        ranker.recommend(title="Rye loaf")
    assert ranker.recommend(title="Rye loaf", method="folkrank")[0].name == "bread"


def test_nothing_is_downloaded_unless_asked_for(monkeypatch):
    import huggingface_hub

    calls, download = [], huggingface_hub.snapshot_download
    monkeypatch.setattr(
        huggingface_hub, "snapshot_download", lambda name, **how: calls.append(how) or download(name, **how)
    )
    with pytest.raises(InputError, match="not on this machine"):
        Encoder.named("example/absent")
    assert [call["local_files_only"] for call in calls] == [True]


def test_without_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(MissingExtraError, match="embed"):
        FolkRank(site(ROWS)).train(embed=True)
