"""What a caller can say about a file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from os import PathLike
from typing import Protocol, runtime_checkable

StrPath = str | PathLike[str]


@runtime_checkable
class Frame(Protocol):
    """A data frame of pandas or Polars, an Arrow table, or any other table that offers itself to Arrow."""

    def __arrow_c_stream__(self, requested_schema: None = None) -> object: ...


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
    # What the reader knows of a file's surroundings.
    has_several: bool = False  # whether other files are read with it
    partition: Mapping[str, str] = field(default_factory=dict)
