"""What an evaluation found."""

from dataclasses import asdict, dataclass
from typing import Any

from folkgraph.data.options import StrPath

Figures = dict[str, Any]

HEADER = (
    "method",
    "F1@5",
    "95% interval",
    "against folkrank",
    "P@5",
    "R@5",
    "MAP",
    "MRR",
    "nDCG",
    "known",
    "new",
    "seconds",
)


@dataclass(frozen=True)
class Report:
    """`methods["folkrank"]["f1@5"]` is one figure. The fields are the keys of the command's JSON."""

    methods: dict[str, Figures]
    settings: dict[str, Any]
    notes: list[str]

    @property
    def best(self) -> str:
        """The method with the highest F1@5."""
        return self.ranked()[0]

    def ranked(self) -> list[str]:
        return sorted(self.methods, key=lambda name: -self.methods[name]["f1@5"])

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"best": self.best}

    def rows(self) -> list[list[str]]:
        """The table under `HEADER`, best first."""
        return [_row(name, self.methods[name]) for name in self.ranked()]

    def legend(self) -> str:
        posts, new = self.settings["test_posts"], self.settings["test_posts_on_new_resources"]
        return (
            f"{posts:,} test posts. `known` is F1@5 on the {posts - new:,} whose resource is in the training data, "
            f"and `new` on the other {new:,}."
        )

    def save_html(self, path: StrPath) -> None:
        """One page that needs no other file and no network."""
        from folkgraph.evaluation.exchange import write_text
        from folkgraph.evaluation.page import page

        write_text(path, page(self))


def _row(name: str, figures: Figures) -> list[str]:
    difference = figures["difference_from_folkrank"]
    low, high = difference["intervals"]["f1@5"]
    return [
        name,
        f"{figures['f1@5']:.3f}",
        "{:.3f} to {:.3f}".format(*figures["intervals"]["f1@5"]),
        "" if name == "folkrank" else f"{difference['f1@5']:+.3f} ({low:+.3f} to {high:+.3f})",
        *(f"{figures[metric]:.3f}" for metric in ("precision@5", "recall@5", "map", "mrr", "ndcg")),
        *(f"{figures[part]['f1@5']:.3f}" if figures[part] else "" for part in ("known_resources", "new_resources")),
        "" if figures["seconds"] is None else f"{figures['seconds']:.2f}",
    ]
