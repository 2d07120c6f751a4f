"""Between pandas' times and seconds since 1970, with no loss of the time zone."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import datetime, tzinfo

import numpy as np
import pandas as pd

from .arrays import Floats
from .errors import DataError, quoted

SECONDS_PER_DAY = 86_400
_MOST_SECONDS = 9e12  # microseconds beyond this do not fit in 64 bits
# Only year-first forms are read unasked: 03/04/2020 is March in one country and April in another.
_YEAR_FIRST = re.compile(r"\s*(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[ T]+(\d\d?):(.+))?\s*")
_NO_DATE = ("", "NA")
_R_CODES = {"%F": "%Y-%m-%d", "%T": "%H:%M:%S", "%R": "%H:%M", "%D": "%m/%d/%y", "%e": "%d"}
_R_CODES |= {"%h": "%b", "%OS": "%S"}


def seconds_of(moments: pd.DatetimeIndex) -> Floats:
    universal = moments if moments.tz is None else moments.tz_convert(None)
    stamps = universal.to_numpy()
    whole = stamps.astype("datetime64[s]")  # nanoseconds since 1970 are too many for a float
    second = np.timedelta64(1, "s")
    return np.asarray((whole - np.datetime64(0, "s")) / second + (stamps - whole) / second)


def spans_of(seconds: Floats) -> pd.TimedeltaIndex:
    known = np.abs(seconds) < _MOST_SECONDS
    fraction, whole = np.modf(np.where(known, seconds, 0))
    micro = whole.astype(np.int64) * 10**6 + np.rint(fraction * 1e6).astype(np.int64)
    return pd.TimedeltaIndex(np.where(known, micro.view("m8[us]"), np.timedelta64("NaT", "us")))


def moments_of(seconds: Floats, zone: tzinfo | None) -> pd.DatetimeIndex:
    moments = pd.DatetimeIndex(np.datetime64(0, "us") + spans_of(seconds).to_numpy())
    return moments if zone is None else moments.tz_localize("UTC").tz_convert(zone)


def clock_seconds(seconds: Floats, zone: tzinfo | None) -> Floats:
    """What a clock in the zone shows, as seconds since it showed the start of 1970."""
    return seconds if zone is None else seconds_of(moments_of(seconds, zone).tz_localize(None))


def in_zone(seconds: Floats, zone: tzinfo) -> Floats:
    """The moments at which a clock in the zone shows these times."""
    shown = moments_of(seconds, None)
    moments = shown.tz_localize(zone, ambiguous="NaT", nonexistent="shift_forward")
    result = seconds_of(moments)
    if (twice := np.isnan(result) & ~np.isnan(seconds)).any():
        raise DataError(
            f"{shown[twice][0]} came twice in {zone}, as the clocks went back.",
            'Add its offset from UTC, as in "2024-11-03 01:30-05:00".',
        )
    return result


def moment_labels(moments: pd.DatetimeIndex) -> list[str]:
    """Local times, or dates at midnight. An hour that came twice also has its offset from UTC."""
    shown = moments.tz_localize(None)
    labels = [
        word.replace("T", " ").rstrip("0").rstrip(".").removesuffix(" 00:00:00")
        for word in np.datetime_as_string(shown.to_numpy(), "us").tolist()
    ]
    if moments.tz is not None:
        for at in np.flatnonzero(shown.tz_localize(moments.tz, ambiguous="NaT").isna()):
            labels[at] += moments[int(at)].strftime("%z")
    return labels


def read_moments(words: Sequence[str], zone: tzinfo | None, dates_only: bool = False) -> Floats:
    """Seconds for text such as "2024-01-31 09:30", by the clock in `zone` unless it says."""
    stamps = [_read_moment(word) for word in words]
    if dates_only:
        stamps = [stamp and datetime(stamp.year, stamp.month, stamp.day) for stamp in stamps]
    has_offset = np.array([bool(stamp and stamp.tzinfo) for stamp in stamps], bool)
    seconds = np.array([_seconds(stamp) for stamp in stamps], float)
    if zone is not None:
        seconds[~has_offset] = in_zone(seconds[~has_offset], zone)
    elif has_offset.any():
        raise zone_unknown()
    return seconds


def zone_unknown() -> DataError:
    return DataError(
        "A time with a time zone cannot be set beside times that have none.",
        'Give those their zone first, as in column.dt.tz_localize("Europe/Paris").',
    )


def _read_moment(word: str) -> datetime | None:
    if word.strip() in _NO_DATE:
        return None
    try:
        if not (parts := _YEAR_FIRST.fullmatch(word)):
            raise ValueError(word)
        year, month, day, hour, rest = parts.groups()
        time = f"T{hour:0>2}:{rest.strip().replace(' UTC', 'Z').replace(' ', '')}" if hour else ""
        return datetime.fromisoformat(f"{year}-{month:0>2}-{day:0>2}{time}")
    except ValueError:
        raise DataError(
            f'"{word}" is not a date in the form "2024-01-31" or "2024-01-31 09:30".',
            'For another form, give as.Date() its format, as in format = "%d/%m/%Y".',
        ) from None


def read_formatted_dates(words: Sequence[str], form: str) -> Floats:
    """Seconds at the start of each date. As in R, what follows the format is passed over."""
    for code, meaning in _R_CODES.items():
        form = form.replace(code, meaning)
    has_day = "%j" in form or ("%d" in form and any(f"%{code}" in form for code in "mbB"))
    if not (has_day and "%y" in form.lower()):
        raise DataError(
            f'The format "{form}" must have a year, a month and a day, as "%d/%m/%Y" has.',
            'If the text has no day, add one: as.Date(paste(month, 1), format = "%Y-%m %d").',
        )
    dates = [_read_formatted(word.strip(), form) for word in words]
    if unread := [
        word for word, date in zip(words, dates) if not date and word.strip() not in _NO_DATE
    ]:
        raise DataError(
            f'{quoted(unread[:3])} cannot be read with the format "{form}".',
            "Check the format, and correct any cell that is written differently.",
        )
    return np.array([_seconds(date) for date in dates], float)


def _read_formatted(word: str, form: str) -> datetime | None:
    ends = [gap.start() for gap in re.finditer(r"\s|(?<=\d)T", word)]
    for end in (len(word), *reversed(ends)):
        for month_name in dict.fromkeys((form, form.replace("%b", "%B"), form.replace("%B", "%b"))):
            try:
                read = datetime.strptime(word[:end], month_name)
            except (ValueError, re.error):
                continue
            return datetime(read.year, read.month, read.day)
    return None


def _seconds(stamp: datetime | None) -> float:
    if stamp is None:
        return np.nan
    return stamp.timestamp() if stamp.tzinfo else (stamp - datetime(1970, 1, 1)).total_seconds()
