"""What holds for any folksonomy."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from folkgraph import FolkGraphError, Folksonomy, read
from folkgraph.data import NO_TIME, Names, formula_safe, normalise, normalise_all, write

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)
awkward = st.sampled_from(
    ["=1+1", "'=x", "'80s", "+", "12.0", "NA", "007", "a, b", "a|b", '"q"', "user", "É\r\nx", "---"]
)
text = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=6) | awkward
names = text.filter(str.strip)
times = st.just(NO_TIME) | st.integers(10**14, 4 * 10**15)
rows = st.lists(
    st.tuples(names, names, names, times, st.none() | text, st.none() | text | st.just("<p>a</p>")),
    min_size=1,
    max_size=12,
)


def build(rows):
    users, tags, resources, times, titles, texts = zip(*rows, strict=True)
    return Folksonomy.from_columns(users=users, tags=tags, resources=resources, times=times, titles=titles, texts=texts)


@seeded
@given(st.lists(text), st.sampled_from(["user", "tag"]), st.booleans())
def test_a_column_is_normalised_like_each_name(names, kind, keep_case):
    found = normalise_all(pa.array(names, pa.string()), kind, keep_case=keep_case).to_pylist()
    assert found == [normalise(name, kind, keep_case=keep_case) for name in names]


@seeded
@given(st.text(max_size=9), st.lists(st.text("\0aé😀", max_size=10), min_size=1))
def test_names_are_in_code_point_order(prefix, endings):
    column = [prefix + ending for ending in endings]
    names, ids = Names.encode(pa.array(column))
    assert names.array.to_pylist() == sorted(set(column))
    assert names.take(ids) == column


@seeded
@given(rows)
def test_rows_are_distinct_and_sorted_and_keep_the_earliest_time(rows):
    earliest = {}
    for user, tag, resource, time, *_ in rows:
        key = normalise(user, "user"), normalise(resource, "resource"), normalise(tag, "tag")
        earliest[key] = min(time, earliest.get(key, NO_TIME))
    data = build(rows + rows[::-1])
    found = zip(*(data.names(kind).take(data.ids(kind)) for kind in ("user", "resource", "tag")), strict=True)
    times = [NO_TIME] * len(data) if data.times is None else data.times
    assert list(zip(found, times, strict=True)) == sorted(earliest.items())
    even = np.arange(len(data)) % 2 == 0
    assert Folksonomy.concat([data.select(even), data.select(~even)]) == data


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.parquet", "a.csv.gz"])
@seeded
@given(rows)
def test_what_is_written_reads_back_the_same(tmp_path_factory, name, rows):
    path = tmp_path_factory.getbasetemp() / name
    write(build(rows), path)
    assert read(path) == build(rows)


def test_exported_cells_are_not_formulas(tmp_path):
    write(Folksonomy.from_columns(users=["@u"], tags=["=1+1"], resources=["'80s"]), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text().splitlines()[1] == "'@u,'=1+1,'80s,,"
    assert [formula_safe(cell) for cell in ("-x", "x")] == ["'-x", "x"]


@pytest.mark.parametrize(
    ("users", "message"),
    [([None], "missing"), (["\ud800"], "surrogate"), (["é" * 2001], "4,002 bytes"), ([], "length")],
)
def test_bad_columns_are_refused(users, message):
    with pytest.raises(FolkGraphError, match=message):
        Folksonomy.from_columns(users=users, tags=["t"], resources=["r"])
