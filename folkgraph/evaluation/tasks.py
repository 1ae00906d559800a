"""What can be evaluated, and how its report reads."""

from typing import Literal, NamedTuple

from folkgraph.errors import InputError
from folkgraph.methods.catalogue import DEFAULT, METHODS

TaskName = Literal["tags", "resources"]


class Task(NamedTuple):
    name: TaskName
    methods: tuple[str, ...]  # the built-in ones
    reference: str  # the method that the others are compared with
    measures: dict[str, str]  # the table's, by key. The first ranks the methods
    may_be_new: str  # what the training data may lack
    case: str  # what gets a list
    title: str

    @property
    def lead(self) -> str:
        return next(iter(self.measures))


TAGS = Task(
    "tags",
    METHODS,
    DEFAULT,
    {"f1@5": "F1@5", "precision@5": "P@5", "recall@5": "R@5", "map": "MAP", "mrr": "MRR", "ndcg": "nDCG"},
    "resources",
    "posts",
    "Tag recommenders compared",
)
RESOURCES = Task(
    "resources",
    ("related", "popular"),
    "popular",
    {"ndcg": "nDCG", "recall@5": "R@5", "recall@10": "R@10", "precision@10": "P@10", "map": "MAP", "mrr": "MRR"},
    "users",
    "users",
    "Resource recommenders compared",
)


def task_called(name: str) -> Task:
    for task in (TAGS, RESOURCES):
        if task.name == name:
            return task
    raise InputError(f"There is no task {name!r}. Choose tags or resources.")
