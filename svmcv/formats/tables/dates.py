"""Dates as people write them, as seconds since 1970 began. A time without a zone counts as UTC."""

import math
import re
from datetime import UTC, datetime

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_NAME = r"(?P<name>[a-z]{3,9})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_TIME = (
    r"(?:(?:,? +|T)(?P<hour>\d\d?):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:[.,]\d+)?))? ?(?:(?P<half>[ap])m)?"
    r" ?(?:Z|UTC|GMT)?(?:(?P<east>[-+])(?P<zone_hours>\d\d):?(?P<zone_minutes>\d\d)?)?)?"
)
# Where a form has `first` and `then`, one is the day and the other the month.
_FORMS = (
    r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
    r"(?P<year>\d{4})[-/](?P<month>\d\d)",
    r"(?P<month>\d\d)[-/](?P<year>(?:19|20)\d\d)",
    rf"(?!\d\.\d\d?\.\d\d$)(?P<first>\d\d?)(?P<mark>[-/.])(?P<then>\d\d?)(?P=mark){_YEAR}",  # 1.2.10 is a version
    rf"{_DAY}[-. /]*{_NAME}[-, /]*{_YEAR}",
    rf"{_NAME}[- /]{_DAY}[-, /]+{_YEAR}",
    rf"{_NAME}[-, ]+(?P<year>\d{{4}})",
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?)?")
_COULD_BE = re.compile(r"(?=.{6,60}$).*\d\d")
_LAST_SHORT_YEAR = 68  # as in POSIX: 68 is 2068, and 69 is 1969
_FIRST_UNCLEAR = datetime(2040, 1, 1, tzinfo=UTC).timestamp()


def read_date(text: str) -> tuple[float, float] | None:
    """A date's time if the day comes first, and if the month does: NaN if it cannot, and None for no date."""
    if not _COULD_BE.match(text):
        return None
    if _ISO.fullmatch(text):  # the commonest form, by the quickest way
        try:
            seconds = datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp()
        except ValueError:
            return None
        return seconds, seconds
    found = next(filter(None, (re.fullmatch(_WEEKDAY + form + _TIME, text, re.I | re.ASCII) for form in _FORMS)), None)
    if found is None:
        return None
    parts = found.groupdict(default="")
    if "first" in parts:
        first, then = int(parts["first"]), int(parts["then"])
        times = _seconds(parts, then, first), _seconds(parts, first, then)
    else:
        month = _month_number(parts["name"].lower()) if "name" in parts else int(parts["month"])
        times = (seconds := _seconds(parts, month, int(parts.get("day", 1)))), seconds
    return None if all(map(math.isnan, times)) else times


def has_unclear_century(text: str, seconds: float) -> bool:
    """Whether a date has a two-digit year that is as likely that of a birth in the 1900s as one in the future."""
    return seconds >= _FIRST_UNCLEAR and not re.search(r"(?<!\d)[2-9]\d{3}", text)


def _month_number(name: str) -> int:
    """The number, from 1, of a month's name or its start. Any other word gives 0, which makes no date."""
    return next((number for number, month in enumerate(_MONTHS, 1) if month.startswith(name)), 0)


def _seconds(parts: dict[str, str], month: int, day: int) -> float:
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 2000 if year <= _LAST_SHORT_YEAR else 1900
    hour = int(parts["hour"] or 0)
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"] in "pP")
    try:
        moment = datetime(year, month, day, hour, int(parts["minute"] or 0), tzinfo=UTC)
    except ValueError:
        return math.nan
    zone = 3600 * int(parts["zone_hours"] or 0) + 60 * int(parts["zone_minutes"] or 0)
    return (
        moment.timestamp() + float(parts["second"].replace(",", ".") or 0) + (zone if parts["east"] == "-" else -zone)
    )
