from math import log2

import pytest

from folkgraph import FolkGraphError, FolkRank
from folkgraph.evaluation import evaluate
from tests.folksonomies import folksonomy
from tests.methods.scenes import scenes

POSTS = {"ann": "a B c new", "bob": "a B", "cy": "a B c d", "dee": "a", "eve": "a B"}
SMALL = folksonomy([(user, "x", resource) for user, resources in POSTS.items() for resource in resources.split()])
HIDDEN = [("ann", "B"), ("ann", "new"), ("dee", "a")]


class Fixed:
    def __init__(self, answer):
        self.answer, self.asked = answer, []

    def fit(self, data):
        self.data = data

    def related(self, *, user, k):
        self.asked.append((user, k))
        return self.answer


def test_a_worked_example():
    mine = Fixed(["d", "B", ("a", 0.5)])
    report = evaluate(SMALL, [mine, "popular"], task="resources", held_out=HIDDEN)
    ann, dee, figures = 1 / log2(3) / (1 + 1 / log2(3)), 1 / log2(4), report.methods["Fixed"]
    assert mine.asked == [("ann", 10), ("dee", 10)] and len(mine.data) == len(SMALL) - 3
    assert (figures["recall@2"], figures["recall@10"], figures["ndcg"]) == pytest.approx((0.25, 0.75, (ann + dee) / 2))
    assert (figures["known_users"]["ndcg"], figures["new_users"]["ndcg"]) == pytest.approx((ann, dee))
    assert report.methods["popular"]["mrr"] == 1  # ann's own a is passed over
    assert figures["difference_from_popular"]["mrr"] == pytest.approx((1 / 2 + 1 / 3) / 2 - 1)
    assert "3 test posts, of which 1 are on a resource" in report.legend()


def test_related_is_ahead_of_popularity_in_the_report_its_page_and_its_frame(tmp_path):
    report = evaluate(scenes(), task="resources")
    assert report.methods["related"]["difference_from_popular"]["intervals"]["ndcg"][0] > 0
    assert report.to_pandas()["method"].tolist() == ["related", "popular"] and report.to_dict()["best"] == "related"
    assert report.header()[:4] == ("method", "nDCG", "95% interval", "against popular")
    assert {len(row) for row in report.rows()} == {len(report.header())}
    assert "nDCG: related" in repr(report)
    report.save_html(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "Resource recommenders compared" in page and "F1" not in page


def test_a_ranker_is_fitted_on_the_training_posts_alone():
    data = scenes()
    methods = evaluate(data, ["related", ranker := FolkRank(data)], task="resources").methods
    assert methods["related"]["ndcg"] == methods["related-2"]["ndcg"] > 0
    assert ranker.data is data


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"task": "users"}, "no task 'users'"),
        ({"methods": ["mix"]}, "no method 'mix' for the task `resources`"),
        ({"methods": [object()]}, r"related\(\*, user, k\)"),
        ({"methods": [Fixed([1])]}, "list of resources' names"),
        ({"embed": True}, "--embed is for the task `tags`"),
        ({"save_split": "split.jsonl"}, "--save-split is for"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(FolkGraphError, match=message):
        evaluate(SMALL, **{"task": "resources", "held_out": HIDDEN, **options})
