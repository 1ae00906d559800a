"""Times as people store them, turned into microseconds since 1970 UTC. A time with no zone is taken as UTC."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from folkgraph.data.columns import Column, RowError, is_text, quote, to_arrow
from folkgraph.data.names import as_mask
from folkgraph.errors import InputError

Times = NDArray[np.int64]

NO_TIME = np.iinfo(np.int64).max  # the latest possible, so that "keep the earliest" is a plain minimum
_DAY = 86_400_000_000
_UNITS = {"seconds": 1_000_000, "milliseconds": 1_000, "microseconds": 1}
TIME_FORMATS = ("day-first", "month-first", *_UNITS, "spreadsheet")

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_YEAR_1, _YEAR_10000 = -719_162 * _DAY, 2_932_897 * _DAY
_SPREADSHEET_1970, _SPREADSHEET_2100 = 25_569, 73_051
_YEAR_1601, _YEAR_1800, _YEAR_2200 = -134_774 * _DAY, -62_091 * _DAY, 84_006 * _DAY
_NEVER = [_YEAR_1 // _DAY, -134_774, -79_257, _YEAR_10000 // _DAY - 1]
_MISSING = ["", "-", "na", "n/a", "#n/a", "nan", "nat", "none", "null", "\\n", "0000-00-00", "0000-00-00 00:00:00"]
_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_GROUPED = r"^\d{1,3}([,.' \x{a0}\x{202f}’]\d{3}){2,}$"
_DAY_AND_MONTH = re.compile(r"(?:[A-Za-z]+,? )?(\d\d?)[./ -] ?(\d\d?)[./ -] ?(?:\d\d){1,2}(?!\d)")
_CLOCK = re.compile(r"(?<![\d:+-])(\d\d?):([0-5]\d)(?::([0-5]\d)(?:[.,](\d+))?)?")
# dateutil reads "GMT+0100" with the sign reversed, and JavaScript adds the zone's name in brackets.
_ZONE_NOISE = re.compile(r"(?:GMT|UTC)(?=[+-]\d)|\(.*\)$")
_ZONE_HOURS = {"UTC": 0, "GMT": 0, "Z": 0, "CET": 1, "CEST": 2, "EST": -5, "EDT": -4, "PST": -8, "PDT": -7}
_REMEDY = "Correct it, or leave times out with --columns time=none."


def parse_times(column: Any, time_format: str | None = None) -> Times:
    """Numbers, timestamps or text, with `NO_TIME` where a value is missing."""
    if time_format not in (None, *TIME_FORMATS):
        raise InputError(f"{quote(time_format)} is not a time format. Choose from {', '.join(TIME_FORMATS)}.")
    column = to_arrow(column)
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    times = _from_typed(_as_typed(column) if is_text(column.type) else column, time_format)
    if (wrong := (times != NO_TIME) & ((times < _YEAR_1) | (times >= _YEAR_10000))).any():
        row = int(wrong.argmax())
        raise RowError(row, f"the time {quote(column[row])} is outside the years 1 to 9999. {_REMEDY}")
    return times


def implausible(times: Times) -> NDArray[np.bool_]:
    """Times that are centuries away from any tagging."""
    return np.asarray((times < _YEAR_1800) | ((times >= _YEAR_2200) & (times != NO_TIME)))


def placeholders(times: Times) -> NDArray[np.bool_]:
    """The first days of the years 1, 1601 and 1753 and the last of 9999, which programs write for no time."""
    return np.isin(times // _DAY, _NEVER)


def times_from_parts(parts: dict[str, Any]) -> Times:
    """From columns `year`, `month` and `day`, and any of `hour`, `minute` and `second`."""
    columns = [Column.of(parts[name], whole_numbers=True).trimmed() for name in ("year", "month", "day")]
    cells = [column.values.take(column.codes) for column in columns]
    dates = Column.of(pc.binary_join_element_wise(*cells, pa.scalar("-", pa.large_string())))
    written = pc.replace_substring_regex(dates.values, r"\.0+\b|^--$", "")
    written = pc.replace_substring_regex(written, r"^(\d\d?)-(.*)-(.*)$", r"\3-\2-\1")  # a year of two digits
    times = parse_times(written.take(dates.codes), "day-first")
    for name, seconds in (("hour", 3600), ("minute", 60), ("second", 1)):
        if name in parts:
            column = Column.of(parts[name], whole_numbers=True).trimmed()
            if (wrong := ~column.matches(r"^([0-5]?\d(\.0+)?)?$")).any():
                row = int(wrong.argmax())
                raise RowError(row, f"{quote(column[row])} is not a valid {name}. {_REMEDY}")
            amounts = np.array([int(float(value or 0)) for value in column.values.to_pylist()], np.int64)
            times = times + np.where(times == NO_TIME, 0, amounts[column.codes] * seconds * 1_000_000)
    return times


def _as_typed(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """Let Arrow parse a column that is all of one plain form."""
    if (typed := _cast(text)) is not None:
        return typed
    text = pc.utf8_trim_whitespace(text.cast(pa.large_string()))
    text = pc.if_else(pc.is_in(pc.ascii_lower(text), pa.array(_MISSING, pa.large_string())), None, text)
    return text if (typed := _cast(text)) is None else typed


def _cast(text: pa.ChunkedArray) -> pa.ChunkedArray | None:
    for kind in (pa.int64(), pa.timestamp("us", "UTC"), pa.timestamp("us"), pa.float64()):
        with suppress(pa.ArrowInvalid):
            text[:100].cast(kind)  # a cast that fails is slow, so fail on a few rows
            return text.cast(kind)
    return None


def _from_typed(column: pa.ChunkedArray, time_format: str | None) -> Times:
    kind = column.type
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        stamps = column.cast(pa.timestamp("us", getattr(kind, "tz", None)), safe=False)
        return np.array(stamps.cast(pa.int64()).fill_null(NO_TIME))
    if pa.types.is_integer(kind):
        numbers = np.asarray(column.cast(pa.int64(), safe=False).fill_null(NO_TIME))
        return _from_numbers(numbers, numbers != NO_TIME, time_format)
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        floats = np.asarray(column.cast(pa.float64()))
        return _from_numbers(floats, ~np.isnan(floats), time_format)
    return _from_text(Column.of(column), time_format)


def _from_numbers(numbers: NDArray[Any], known: NDArray[np.bool_], time_format: str | None) -> Times:
    times = np.full(len(numbers), NO_TIME)
    if not known.any():
        return times
    values = numbers if known.all() else numbers[known]
    low, high = values.min(), values.max()
    if time_format == "spreadsheet":
        times[known] = _scale(np.round((values - _SPREADSHEET_1970) * 86_400.0), 1_000_000)
    elif time_format in _UNITS:
        times[known] = _scale(values, _UNITS[time_format])
    elif _SPREADSHEET_1970 <= low <= high < _SPREADSHEET_2100:
        remedy = "Say which with --time-format spreadsheet or --time-format seconds."
        raise RowError(int(known.argmax()), f"the time {values[0]} may be a spreadsheet's day number. {remedy}")
    elif (compact := _compact_dates(values, low, high)) is not None:
        times[known] = compact
    else:
        times[known] = _by_size(values) if low < 0 or high >= _YEAR_2200 // 1_000_000 else _scale(values, 1_000_000)
        if (far := implausible(times)).any():
            row = int(far.argmax())
            remedy = "Give its unit with --time-format, or leave times out with --columns time=none."
            raise RowError(row, f"the time {numbers[row]} would be outside the years 1800 to 2200. {remedy}")
    return times


def _by_size(values: NDArray[Any]) -> Times:
    """The size tells the unit: 1e11 is the year 5138 in seconds, and 1973 in milliseconds."""
    size = np.abs(values)
    if (size >= 1e17).any():  # nanoseconds, or the tenths of microseconds since 1601 that Windows counts
        values = values.clip(-1e30, 1e30) if values.dtype.kind == "f" else values  # an infinite one has no quotient
        values = np.where(
            size < 1e17, values, np.where((values > 1.24e17) & (values < 1.58e17), values // 10, values // 1000)
        )
    times = _scale(values, np.where(size < 1e11, 1_000_000, np.where(size < 1e14, 1_000, 1)))
    # Chrome counts from 1601. Counted from 1970, its times of 1990 to 2100 would fall in 2359 to 2469.
    return np.where((times > 1.227e16) & (times < 1.58e16), times + _YEAR_1601, times)


def _scale(values: NDArray[Any], unit: int | Times) -> Times:
    bound = 2 * _YEAR_10000 // unit  # keeps a wild value out of range, rather than overflowing
    scaled = np.clip(values, -bound, bound) * unit
    return np.asarray(np.round(scaled) if scaled.dtype.kind == "f" else scaled, np.int64)


def _compact_dates(values: NDArray[Any], low: float, high: float) -> Times | None:
    """A column wholly of numbers like 2024, 20240131 or 20240131235959."""
    if 1900 <= low <= high <= 2100 and not (values % 1).any():
        return (values.astype(np.int64) - 1970).astype("datetime64[Y]").astype("datetime64[us]").astype(np.int64)
    for scale, pattern in ((1, "%Y%m%d"), (1_000_000, "%Y%m%d%H%M%S")):
        if 19_000_101 * scale <= low <= high < 21_000_101 * scale:
            with suppress(pa.ArrowInvalid):
                return np.array(
                    pc.strptime(pa.array(values.astype(np.int64)).cast(pa.string()), pattern, "us"), np.int64
                )
    return None


def _from_text(column: Column, time_format: str | None) -> Times:
    text = column.values
    text = pc.if_else(pc.match_substring_regex(text, _GROUPED), pc.replace_substring_regex(text, r"\D", ""), text)
    text = pc.replace_substring_regex(text, r"^(\d+),(\d+([eE][+-]?\d+)?)$", r"\1.\2")
    is_number = pc.match_substring_regex(text, _NUMBER)
    numbers = np.asarray(pc.if_else(is_number, text, None).cast(pa.float64()))[column.codes]
    times = _from_numbers(numbers, ~np.isnan(numbers), time_format)
    written = {code: text[code].as_py() for code in np.flatnonzero(~as_mask(is_number)).tolist()}
    day_first = time_format == "day-first" or (time_format != "month-first" and _is_day_first(written, column))
    parsed = np.full(len(text), NO_TIME)
    for code, value in written.items():
        try:
            parsed[code] = _parse(value, day_first) if value else NO_TIME
        except (ValueError, OverflowError):
            raise RowError(_first_row(column, code), f"{quote(value)} is not a time. {_REMEDY}") from None
    return np.asarray(np.minimum(times, parsed[column.codes]))


def _first_row(column: Column, code: int) -> int:
    return int((column.codes == code).argmax())


def _is_day_first(written: dict[int, str], column: Column) -> bool:
    """Settled by any date in the column that has only one reading."""
    doubtful = None
    for code, value in written.items():
        if match := _DAY_AND_MONTH.match(value):
            first, second = int(match[1]), int(match[2])
            if max(first, second) > 12:
                return first > 12
            if first != second and doubtful is None:
                doubtful = code
    if doubtful is None:
        return False
    problem = f"{quote(written[doubtful])} may have the day or the month first."
    remedy = "Say which with --time-format day-first or --time-format month-first."
    raise RowError(_first_row(column, doubtful), f"{problem} {remedy}")


def _parse(value: str, day_first: bool) -> int:
    with suppress(ValueError):
        return since_1970(datetime.fromisoformat(value))
    if len(value) > 100:
        raise ValueError(value)
    value = _ZONE_NOISE.sub("", " ".join(value.split()))
    if not (clock := _CLOCK.search(value)):
        return _parse_written(value, day_first)
    # dateutil is slow, so it sees each hour once.
    within_hour = (int(clock[2]) * 60 + int(clock[3] or 0)) * 1_000_000 + int((clock[4] or "")[:6].ljust(6, "0"))
    return _parse_written(f"{value[: clock.end(1)]}:00:00{value[clock.end() :]}", day_first) + within_hour


@lru_cache(maxsize=1 << 17)
def _parse_written(value: str, day_first: bool) -> int:
    from dateutil import parser

    numeric = _DAY_AND_MONTH.match(value)
    moment = parser.parse(value, default=datetime(4, 1, 1), dayfirst=day_first and bool(numeric), tzinfos=_zone)
    # dateutil fills in a missing year, and swaps a day and a month that do not fit.
    if moment.year == 4 or (numeric and moment.day != int(numeric[1 if day_first else 2])):
        raise ValueError(value)
    return since_1970(moment)


def _zone(name: str | None, offset: int | None) -> int:
    if offset is None and name is not None and name not in _ZONE_HOURS:
        raise ValueError(name)
    return _ZONE_HOURS[name or "UTC"] * 3600 if offset is None else offset


def since_1970(moment: datetime) -> int:
    return ((moment if moment.tzinfo else moment.replace(tzinfo=UTC)) - _EPOCH) // timedelta(microseconds=1)
