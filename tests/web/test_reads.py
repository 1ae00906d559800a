import mimetypes
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from folkgraph import FolkRank
from folkgraph.data import write
from folkgraph.methods.catalogue import LEARNED, METHODS
from folkgraph.methods.learned.places import ModelPlace
from folkgraph.ranking.queries import Query
from tests.cli.running import run_json
from tests.folksonomies import folksonomy, lopsided
from tests.web.serving import NOTHING, MemorySource, get, names, sample, serving


def holds(answer, expected):
    if isinstance(expected, dict):
        return all(holds(answer[key], value) for key, value in expected.items())
    if isinstance(expected, list):
        return all(holds(*pair) for pair in zip(answer, expected, strict=True))
    return answer == (pytest.approx(expected, abs=1e-9) if isinstance(expected, float) else expected)


@pytest.mark.parametrize(
    ("route", "fields"),
    [
        ("top", {"k": 4}),
        ("recommend", {"user": "u1", "resource": "r2"}),
        ("recommend", {"user": "new", "resource": "debut", "tag": "Jazz", "title": "On t3"}),
        ("recommend", {"user": "u1", "resource": "r2", "fast": True}),
        ("recommend", {"user": "ann", "resource": "debut", "explain": True}),
        ("topic", {"tag": "jazz", "weighted_user": "2:u1", "compare": True, "explain": True}),
        (
            "topic",
            {"resource": "https://example.org/kind-of-blue", "only": "tags", "new_to": "bob", "variant": "per-kind"},
        ),
        ("topic", {"tag": "t1", "only": "resources", "candidate": "debut", "exclude_seeds": True}),
        ("recommend", {"title": "Kind of", "text": "Some jazz", "min_score": 0.01, "explain": True}),
        ("recommend", {"user": "ann", "candidate": "t1", "method": "bll"}),
        ("related", {"resource": "debut"}),
        ("related", {"title": "Blue", "text": "jazz", "k": 2}),
        ("related", {"user": "bob"}),
        ("related", {"user": "nobody"}),
        ("topic", {"tag": "t1", "all_tags": True, "offset": 1, "since": "2022"}),
        ("trends", {"since": "2022-01-01"}),
        ("trends", {"since": "2022", "tag": "t1", "k": 3}),
    ],
)
def test_answers_hold_the_command_lines_json(client, tmp_path, route, fields):
    write(sample(), file := tmp_path / "tags.csv")
    options = [("-k" if name == "k" else f"--{name.replace('_', '-')}", value) for name, value in fields.items()]
    expected = run_json(route, "--data", file, *(part for option in options for part in option if part is not True))
    answer = get(client, route, **fields)
    assert expected
    assert holds(answer, expected)
    assert answer.keys() == {*expected, "freshness"}
    assert answer["freshness"]["database"] == "up"


@pytest.mark.parametrize("method", [method for method in METHODS if method != LEARNED])
def test_every_method_alone_and_in_a_batch(client, method):
    queries = [{"user": f"u{n}", "resource": f"r{n + 1}", "time": "2025-01-01T00:00:00Z"} for n in range(10)]
    asked = [Query(query["user"], query["resource"], time=datetime(2025, 1, 1, tzinfo=UTC)) for query in queries]
    expected = [[name for name, _ in tags] for tags in FolkRank(sample(), method=method).recommend_many(asked, 3)]
    batch = client.post("/api/recommend/batch", json={"queries": queries, "k": 3, "method": method}).json()
    assert [names(result["tags"]) for result in batch["results"]] == expected
    assert names(get(client, "recommend", **queries[1], k=3, method=method)["tags"]) == expected[1]


def test_learned_says_to_train_and_then_takes_up_the_model(tmp_path):
    place, ranker = ModelPlace().at(tmp_path / "model.json"), FolkRank(sample())
    with serving(MemorySource(sample(), model=place)) as client:
        response = client.get("/api/recommend?user=u1&method=learned")
        assert (response.status_code, response.json()["field"]) == (422, "method")
        assert "train" in response.json()["detail"]
        ranker.train(model=place.path)
        answer = get(client, "recommend", user="u1", resource="r2", method=LEARNED, time="2025-01-01T00:00:00Z")
    expected = FolkRank(sample(), method=LEARNED, model=place).recommend(
        "u1", "r2", time=datetime(2025, 1, 1, tzinfo=UTC)
    )
    assert [(tag["name"], tag["score"]) for tag in answer["tags"]] == list(expected)


def test_a_name_is_never_taken_for_a_title():
    rows = [("ann", "dystopia", "book"), ("ann", "drama", "film"), ("ann", "drama", "remake")]
    with serving(MemorySource(folksonomy(rows, titles=["1984", "Emma", "Emma"]))) as client:
        batch = client.post("/api/recommend/batch", json={"queries": [{"resource": 1984}, {"resource": "Emma"}]})
        singles = [get(client, "recommend", resource="1984", explain=explain) for explain in (False, True)]
        for answer, name in zip([*singles, *batch.json()["results"]], ["1984"] * 3 + ["Emma"], strict=True):
            assert (answer["resource"], answer["unknown"]) == (name, [{"kind": "resource", "name": name}])
        for path in ("topic?resource=1984", "edges?resource=1984", "explain?kind=resource&name=1984"):
            response = client.get(f"/api/{path}")
            assert (response.status_code, "'book' (1984)" in response.json()["detail"]) == (404, True)
        found = get(client, "topic", user="ann", only="resources", candidate=["1984", "Emma", "film"])
        assert names(found["resources"]) == ["film"]


def test_the_explorers_files_keep_their_types_whatever_the_windows_registry_says():
    types = {
        "main.js": "text/javascript",
        "base.css": "text/css",
        "icon.svg": "image/svg+xml",
        "index.html": "text/html",
    }
    for suffix in (".js", ".css", ".svg", ".html"):
        mimetypes.add_type("text/plain", suffix)  # what Python does with each entry of the registry
    with serving(MemorySource(NOTHING)) as client:
        assert {name: client.get(f"/static/{name}").headers["content-type"].split(";")[0] for name in types} == types


def test_concurrent_requests_each_get_their_own_answer(client):
    queries, ranker = [(f"u{n % 9}", f"r{n % 13}", 2 + n % 2) for n in range(120)], FolkRank(sample())
    with ThreadPoolExecutor(24) as pool:
        answers = list(pool.map(lambda q: get(client, "recommend", user=q[0], resource=q[1], k=q[2]), queries))
    assert [names(answer["tags"]) for answer in answers] == [list(dict(ranker.recommend(*q))) for q in queries]


def test_an_explanation_adds_up_to_the_topics_score(client):
    (entry,) = get(client, "topic", user="ann", only="tags", k=1)["tags"]
    answer = get(client, "explain", user="ann", kind="tag", name=entry["name"], neighbours=2)
    why = answer["explanation"]
    flows = [neighbour["score"] for neighbour in why["neighbours"]] + [why["other_neighbours"], why["preference"]]
    assert len(flows) == 4
    assert sum(flows) == pytest.approx(entry["score"], abs=2e-6)


def test_edges_count_shared_assignments(client):
    edges = get(client, "edges", user=["u1", "u2"], tag=["t1", "t2"], resource=["r1"])["edges"]
    pairs = Counter(pair for u, t, r in set(lopsided()) for pair in ((u, t), (u, r), (t, r)))
    expected = {pair: weight for pair, weight in pairs.items() if set(pair) <= {"u1", "u2", "t1", "t2", "r1"}}
    assert {tuple(names(edge["ends"])): edge["weight"] for edge in edges} == expected


def test_a_body_asks_what_a_url_does(client):
    ranker, fields = FolkRank(sample()), {"user": "bob", "title": "Kind of Blue", "candidate": ["jazz", "t1", "absent"]}
    expected = ranker.recommend("bob", title="Kind of Blue", among=fields["candidate"])
    posted = client.post("/api/recommend", json=fields).json()
    assert posted["tags"] == get(client, "recommend", **fields)["tags"] == [tag._asdict() for tag in expected]
    least = sum(score for _, score in expected) / 2
    assert names(get(client, "recommend", **fields, min_score=least)["tags"]) == ["jazz"]
    assert client.post("/api/recommend", json={"user": 7, "candidate": []}).json()["tags"] == []
    long = client.post("/api/recommend", json={"text": "cool jazz " * 2000, "k": 2}).json()
    batch = client.post("/api/recommend/batch", json={"queries": [{"text": "cool jazz " * 2000}], "k": 2}).json()
    assert set(names(long["tags"])) == set(names(batch["results"][0]["tags"])) == {"jazz", "cool jazz"}


def test_an_explanation_names_the_words_and_the_similar_resources(client):
    (tag,) = get(client, "recommend", title="Blue jazz", candidate="jazz", explain=True)["tags"]
    why = tag["explanation"]["text"]
    assert (why["mentioned_in"], why["similar"][0]["title"]) == (["title"], "Kind of Blue")


def test_an_unknown_name_comes_with_the_nearest(client):
    for path in ("topic?tag=t1&tag=jaz", "explain?kind=tag&name=jaz", "edges?tag=jaz", "tags/similar?tag=jaz"):
        problem = client.get(f"/api/{path}").json()
        assert (problem["unknown"]["name"], problem["nearest"][0]) == ("jaz", {"kind": "tag", "name": "jazz"})
    nearest = client.get("/api/related?resource=debute").json()["nearest"]
    assert nearest[0] == {"kind": "resource", "name": "debut", "title": "Björk: Début"}


@pytest.mark.parametrize(("kind", "name"), [("user", "u1"), ("resource", "r1"), ("user", "nobody"), ("resource", "")])
def test_pages_of_posts_hold_each_once_newest_first(client, kind, name):
    expected = {}
    for row in sample().to_arrow().to_pylist():
        if row[kind] == name:
            expected.setdefault((row["user"], row["resource"]), []).append(row["tag"])
    pages = [get(client, "posts", **{kind: name}, k=4, offset=offset) for offset in range(0, len(expected) + 4, 4)]
    posts = [post for page in pages for post in page["posts"]]
    assert {page["total"] for page in pages} == {len(expected)} == {len(posts)}
    assert {(post["user"], post["resource"]): post["tags"] for post in posts} == expected
    assert [post["time"] for post in posts] == sorted((post["time"] for post in posts), reverse=True)


def test_status_and_metrics(client):
    status = get(client, "status")
    assert (status["assignments"], status["first_time"]) == (len(sample()), "2020-03-01T00:00:00Z")
    metrics = client.get("/metrics").text
    assert 'folkgraph_request_seconds_count{route="/api/status",status="200"}' in metrics
    assert f'folkgraph_size{{of="assignments"}} {len(sample())}.0' in metrics


def test_an_empty_graph_answers_with_empty_lists():
    with serving(MemorySource(NOTHING)) as client:
        for route, fields in [("top", {"compare": True}), ("complete", {"q": "a"}), ("recommend", {"explain": True})]:
            assert get(client, route, **fields)["tags"] == []
        assert get(client, "posts", user="ann", resource="song")["tags"] == get(client, "tags/similar")["pairs"] == []
        assert get(client, "related", title="Jazz")["resources"] == []
        assert client.get("/api/topic?tag=jazz").status_code == 404
