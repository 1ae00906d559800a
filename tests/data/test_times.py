from datetime import UTC, date, datetime

import pytest

from folkgraph import FolkGraphError
from folkgraph.data import parse_times
from folkgraph.data.posts import to_datetime

MOMENT = datetime(2024, 1, 31, 14, 5, tzinfo=UTC)
DAY = datetime(2024, 1, 31, tzinfo=UTC)


def parsed(values, time_format=None):
    return [to_datetime(time) for time in parse_times(values, time_format).tolist()]


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        *((1_706_709_900 * scale, MOMENT) for scale in (1, 10**3, 10**6, 10**9)),
        ("1,706,709,900", MOMENT),
        ("1706709900.0", MOMENT),
        (20240131140500, MOMENT),
        ("2024-01-31T15:05:00+01:00", MOMENT),
        ("31 January 2024 2:05 PM", MOMENT),
        ("Wed Jan 31 2024 15:05:00 GMT+0100 (Central European Standard Time)", MOMENT),
        ("31.01.2024 14:05", MOMENT),
        ("1/31/2024", DAY),
        ("20240131", DAY),
        (date(2024, 1, 31), DAY),
        *((year, datetime(2024, 1, 1, tzinfo=UTC)) for year in (2024, "2024", "2024.0")),
    ],
)
def test_each_way_to_write_a_time(value, expected):
    assert parsed([value, None]) == [expected, None]


@pytest.mark.parametrize(
    ("value", "time_format", "expected"),
    [("45322", "spreadsheet", DAY), ("2024", "seconds", datetime(1970, 1, 1, 0, 33, 44, tzinfo=UTC))],
)
def test_a_format_overrides_the_looks(value, time_format, expected):
    assert parsed([value], time_format) == [expected]


@pytest.mark.parametrize(
    ("value", "message"),
    [("45322", "spreadsheet"), ("01/02/2024", "day or the month"), ("31 January", "not a time"), ("1e30", "outside")],
)
def test_an_unclear_time_names_its_cause(value, message):
    with pytest.raises(FolkGraphError, match=message):
        parse_times([value])
