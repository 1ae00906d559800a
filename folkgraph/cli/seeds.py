"""The options that name a topic's seeds."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

import typer

from folkgraph.cli.option_groups import with_option_group
from folkgraph.cli.output import note
from folkgraph.errors import InputError
from folkgraph.settings import check_weight

if TYPE_CHECKING:
    from folkgraph.data import Folksonomy


def _names(kind: str, what: str) -> Any:
    return typer.Option(f"--{kind}", metavar="NAME", help=f"{what} as a seed of weight 1. Repeatable.")


def _weighted(kind: str) -> Any:
    return typer.Option(f"--weighted-{kind}", metavar="WEIGHT:NAME", help=f"A {kind} with a weight, such as 2:NAME.")


@dataclass(frozen=True)
class Seeds:
    tag: Annotated[list[str] | None, _names("tag", "A tag")] = None
    user: Annotated[list[str] | None, _names("user", "A user")] = None
    resource: Annotated[list[str] | None, _names("resource", "A resource, by name or title,")] = None
    weighted_tag: Annotated[list[str] | None, _weighted("tag")] = None
    weighted_user: Annotated[list[str] | None, _weighted("user")] = None
    weighted_resource: Annotated[list[str] | None, _weighted("resource")] = None
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="Its words that are tags become seeds.")] = None

    def __post_init__(self) -> None:
        self._weights()  # wrong usage shows before anything starts

    def __bool__(self) -> bool:
        return self != Seeds()

    def arguments(self, data: "Folksonomy") -> dict[str, Any]:
        """For `FolkRank.topic`."""
        weights = self._weights()
        resources = weights["resources"]
        weights["resources"] = dict(zip(resources_meant(data, list(resources)), resources.values(), strict=True))
        return {**weights, "title": self.title}

    def _weights(self) -> dict[str, dict[str, float]]:
        given = {
            "tags": (self.tag, self.weighted_tag),
            "users": (self.user, self.weighted_user),
            "resources": (self.resource, self.weighted_resource),
        }
        return {
            kinds: dict.fromkeys(plain or [], 1.0) | dict(map(_name_and_weight, weighted or []))
            for kinds, (plain, weighted) in given.items()
        }


def resources_meant(data: "Folksonomy", typed: list[str]) -> list[str]:
    """Names for what was typed as options. A title may stand for its resource there, but never in silence."""
    from folkgraph.data.vocabulary import Vocabulary

    names = list(map(Vocabulary(data.users, data.tags, data.resources, data.titles).resource_called, typed))
    for text, name in zip(typed, names, strict=True):
        if name != text:
            note(f"No resource is named {text!r}, so it was taken as the title of {name!r}.")
    return names


def _name_and_weight(text: str) -> tuple[str, float]:
    """The weight comes first, so the name can hold anything."""
    number, _, name = text.partition(":")
    try:
        check_weight(name, weight := float(number))
    except ValueError:
        name = ""
    except InputError as error:
        raise typer.BadParameter(str(error)) from None
    if not name:
        raise typer.BadParameter(f"{text!r} is not WEIGHT:NAME. Write such as 2:jazz.")
    return name, weight


with_seed_options = with_option_group("seeds", Seeds)
