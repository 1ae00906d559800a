"""What a caller can say about a file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from os import PathLike

StrPath = str | PathLike[str]


@dataclass(frozen=True)
class ReadOptions:
    """The arguments of `read`, which documents them."""

    columns: Mapping[str, str] = field(default_factory=dict)
    format: str | None = None
    encoding: str | None = None
    header: bool | None = None
    sheet: str | None = None
    user: str | None = None
    require_user: bool = False
    tag_separator: str | None = None
    time_format: str | None = None
    tag_names: StrPath | bool | None = None
    titles: StrPath | bool | None = None
    folders_as_tags: bool = False
    include_private: bool = False
    keep_case: bool = False
