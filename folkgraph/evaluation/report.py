"""What an evaluation found."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from folkgraph.data.display import frame
from folkgraph.data.files.options import StrPath
from folkgraph.evaluation.exchange import write_text
from folkgraph.evaluation.metrics import KS, METRICS
from folkgraph.evaluation.page import page, paragraph, plot, table
from folkgraph.evaluation.tasks import TAGS, Task, task_called

if TYPE_CHECKING:
    import pandas as pd

Figures = dict[str, Any]


@dataclass(frozen=True, repr=False)
class Report:
    """`methods["folkrank"]["f1@5"]` is one figure. The fields are the keys of the command's JSON."""

    methods: dict[str, Figures]
    settings: dict[str, Any]
    notes: list[str]

    @property
    def _task(self) -> Task:
        return task_called(self.settings["task"])

    @property
    def best(self) -> str:
        """The method with the highest F1@5, or for resources the highest nDCG."""
        return self.ranked()[0]

    def ranked(self) -> list[str]:
        return sorted(self.methods, key=lambda name: -self.methods[name][self._task.lead])

    def to_dict(self) -> dict[str, Any]:
        """The command's JSON."""
        return asdict(self) | {"best": self.best}

    def header(self) -> tuple[str, ...]:
        lead, *others = self._task.measures.values()
        return "method", lead, "95% interval", f"against {self._task.reference}", *others, "known", "new", "seconds"

    def rows(self) -> list[list[str]]:
        """The table under `header()`, best first."""
        return [_row(self._task, name, self.methods[name]) for name in self.ranked()]

    def legend(self) -> str:
        posts, new = self.settings["test_posts"], self.settings["test_posts_on_new_resources"]
        if self._task is TAGS:
            return (
                f"{posts:,} test posts. `known` is F1@5 on the {posts - new:,} whose resource is in the training "
                f"data, and `new` on the other {new:,}."
            )
        return (
            f"{posts:,} test posts, of which {new:,} are on a resource that the training data lacks and no method can "
            "find. `known` is nDCG for the users who are in the training data, and `new` for the others."
        )

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each method, best first, with its `method`, every measure and its `seconds`."""
        columns = {key: [self.methods[name][key] for name in self.ranked()] for key in (*METRICS, "seconds")}
        return frame({"method": self.ranked(), **columns})

    def __repr__(self) -> str:
        lead = self._task.lead
        figures = ", ".join(f"{name} {self.methods[name][lead]:.3f}" for name in self.ranked())
        return f"<Report on {self.settings['test_posts']:,} test posts; {self._task.measures[lead]}: {figures}>"

    def _repr_html_(self) -> str:
        return table(self.header(), self.rows()) + "".join(map(paragraph, (self.legend(), *self.notes)))

    def plot(self) -> str:
        """Recall against precision, as SVG."""
        curves = {
            name: [(self.methods[name][f"recall@{k}"], self.methods[name][f"precision@{k}"]) for k in KS]
            for name in self.ranked()
        }
        return plot(curves, "Recall (each line runs from k = 1 on the left to k = 10)", "Precision")

    def save_html(self, path: StrPath) -> None:
        """One page that needs no other file and no network."""
        measure = "F1" if self._task is TAGS else "Recall"
        by_k = ([name, *(f"{self.methods[name][f'{measure.lower()}@{k}']:.3f}" for k in KS)] for name in self.ranked())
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
            f"<h2>{measure} by the length of the list</h2>{table(['method', *(f'k = {k}' for k in KS)], by_k)}",
            f"<h2>Settings</h2>{table(['setting', 'value'], settings)}",
        ]
        write_text(path, page(self._task.title, parts))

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


def _row(task: Task, name: str, figures: Figures) -> list[str]:
    (lead, *others), difference = task.measures, figures[f"difference_from_{task.reference}"]
    low, high = difference["intervals"][lead]
    parts = (figures[f"{part}_{task.may_be_new}"] for part in ("known", "new"))
    return [
        name,
        f"{figures[lead]:.3f}",
        "{:.3f} to {:.3f}".format(*figures["intervals"][lead]),
        "" if name == task.reference else f"{difference[lead]:+.3f} ({low:+.3f} to {high:+.3f})",
        *(f"{figures[metric]:.3f}" for metric in others),
        *(f"{part[lead]:.3f}" if part else "" for part in parts),
        "" if figures["seconds"] is None else f"{figures['seconds']:.2f}",
    ]
