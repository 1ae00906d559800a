"""The lists and explanations of an answer, as tables that show only the digits that are right."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

from folkgraph.cli.output import figures, print_table, visible
from folkgraph.settings import KINDS

if TYPE_CHECKING:
    from folkgraph.questions.answers import TextParts

Document = Mapping[str, Any]

_KINDS = [f"{kind}s" for kind in KINDS]


def print_rankings(document: Document) -> None:
    for position, kinds in enumerate(key for key in document if key in _KINDS):
        print(end="\n" if position else "")
        if "compare" in document:
            _print_compared(kinds, {"folkrank" if document["seeds"] else "rank": document, **document["compare"]})
        else:
            print_entries(kinds.removesuffix("s"), document[kinds], document.get("error_bound", 0.0))


def _print_compared(kinds: str, methods: Mapping[str, Document]) -> None:
    header: list[str] = []
    columns: list[Sequence[str]] = []
    for method, lists in methods.items():
        header += [f"{kinds.removesuffix('s')} by {method}", "score"]
        scores = figures([entry["score"] for entry in lists[kinds]], lists["error_bound"])
        columns += [list(map(_label, lists[kinds])), scores]
    print_table(header, zip_longest(*columns))


def print_entries(heading: str, entries: Sequence[Document], error_bound: float, *more: str) -> None:
    """A row for each entry, with its name, its score, and those of `more` fields and its title that some entry has."""
    fields = [field for field in dict.fromkeys([*more, "title"]) if any(field in entry for entry in entries)]
    scores = figures([entry["score"] for entry in entries], error_bound)
    rows = [[entry["name"], score, *map(entry.get, fields)] for entry, score in zip(entries, scores, strict=True)]
    print_table([heading, "score", *fields], rows)


def print_explanations(document: Document) -> None:
    bound = document["error_bound"]
    for entry in (entry for kinds in _KINDS for entry in document.get(kinds, ()) if "explanation" in entry):
        why = entry["explanation"]
        score, *shares = (figure.strip() for figure in figures([entry["score"], *why["shares"].values()], bound))
        sources = ", ".join(f"{share} from the {source}" for source, share in zip(why["shares"], shares, strict=True))
        print(f"\n{visible(_label(entry))}: {score} ({sources})")
        for line in _text_lines(why["text"]) if "text" in why else ():
            print(visible(line))
        parts = [(part["kind"], _label(part), part["score"]) for part in why["neighbours"]]
        parts += [("other neighbours", "", why["other_neighbours"]), ("preference", "", why["preference"])]
        origins, names, scores = zip(*parts, strict=True)
        print_table(["from", "score", "name"], zip(origins, figures(scores, bound), names, strict=True))


def _label(entry: Document) -> str:
    return str(entry.get("title", entry["name"]))


def _text_lines(why: "TextParts") -> Iterator[str]:
    if why["mentioned_in"]:
        yield f"It is named in the {' and the '.join(why['mentioned_in'])}."
    if why["words"]:
        yield f"Words that often come with it: {', '.join(why['words'])}"
    if why["host"]:
        yield f"It is common on {why['host']}."
    for similar in why["similar"]:
        yield f"A similar resource has it: {_label(similar)}"
