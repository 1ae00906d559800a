"""What an evaluation found."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from folkgraph.data.display import frame
from folkgraph.data.files.options import StrPath
from folkgraph.evaluation.exchange import write_text
from folkgraph.evaluation.metrics import KS, METRICS
from folkgraph.evaluation.page import page, paragraph, plot, table

if TYPE_CHECKING:
    import pandas as pd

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


@dataclass(frozen=True, repr=False)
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

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each method, best first, with its `method`, every measure and its `seconds`."""
        columns = {key: [self.methods[name][key] for name in self.ranked()] for key in (*METRICS, "seconds")}
        return frame({"method": self.ranked(), **columns})

    def __repr__(self) -> str:
        figures = ", ".join(f"{name} {self.methods[name]['f1@5']:.3f}" for name in self.ranked())
        return f"<Report on {self.settings['test_posts']:,} test posts; F1@5: {figures}>"

    def _repr_html_(self) -> str:
        return table(HEADER, self.rows()) + "".join(map(paragraph, (self.legend(), *self.notes)))

    def plot(self) -> str:
        """Recall against precision, as SVG."""
        curves = {
            name: [(self.methods[name][f"recall@{k}"], self.methods[name][f"precision@{k}"]) for k in KS]
            for name in self.ranked()
        }
        return plot(curves, "Recall (each line runs from k = 1 on the left to k = 10)", "Precision")

    def save_html(self, path: StrPath) -> None:
        """One page that needs no other file and no network."""
        by_k = ([name, *(f"{self.methods[name][f'f1@{k}']:.3f}" for k in KS)] for name in self.ranked())
        settings = [
            [key.replace("_", " "), f"{value:,}" if type(value) is int and key != "seed" else str(value)]
            for key, value in self.settings.items()
            if value is not None
        ]
        parts = [
            self._repr_html_(),
            paragraph("Intervals come from resampling. A difference whose interval spans 0 may be chance."),
            f"<h2>Recall against precision</h2>{self.plot()}",
            self._thresholds(),
            f"<h2>F1 by the length of the list</h2>{table(['method', *(f'k = {k}' for k in KS)], by_k)}",
            f"<h2>Settings</h2>{table(['setting', 'value'], settings)}",
        ]
        write_text(path, page("Tag recommenders compared", parts))

    def _thresholds(self) -> str:
        curves = {
            f"{name}: {measure}": points
            for name in self.ranked()
            for measure in ("precision", "recall")
            if (
                points := [
                    (row["min_score"], row[measure]) for row in self.methods[name]["thresholds"] or () if row["tags"]
                ]
            )
        }
        if not curves:
            return ""
        legend = "Precision is the share of the kept tags that are right, and recall the share of the right ones kept."
        return f"<h2>Precision against the threshold</h2>{paragraph(legend)}{plot(curves, 'Least score', 'Share')}"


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
