"""Tagging data in memory, and its way in from and out to files."""

from folkgraph.data.folksonomy import Folksonomy
from folkgraph.data.names import Names, normalise, normalise_all
from folkgraph.data.queries import Queries, read_queries
from folkgraph.data.reading import read
from folkgraph.data.report import FileReport, ReadReport, Skipped
from folkgraph.data.spreadsheet import formula_safe
from folkgraph.data.texts import checked_text
from folkgraph.data.times import NO_TIME, parse_times
from folkgraph.data.writing import write

__all__ = [
    "NO_TIME",
    "FileReport",
    "Folksonomy",
    "Names",
    "Queries",
    "ReadReport",
    "Skipped",
    "checked_text",
    "formula_safe",
    "normalise",
    "normalise_all",
    "parse_times",
    "read",
    "read_queries",
    "write",
]
