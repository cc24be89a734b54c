"""The current time, and times as people write them."""

import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from dateutil import parser
from dateutil.relativedelta import relativedelta

from wellkept.language.english import NUMBERS
from wellkept.language.timeframes import timeframes
from wellkept.models.errors import InvalidInputError

TIME_FORMS = "2025-03-14, 2025-03-14T09:30:00, 2025-03-14 09:30+01:00, 14 March 2025, or Unix seconds"
_UNITS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_AGO = re.compile(r"(\d{1,4}|[a-z]+(?= )) ?(minute|min|hour|h|day|d|week|w|month|year)s? ago")
_SHORT_UNITS = {"min": "minute", "h": "hour", "d": "day", "w": "week"}
_COUNTS = NUMBERS | {"a": 1, "an": 1}
_LONGEST_TTL = 100 * 365 * 86400
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def now() -> datetime:
    return datetime.now(UTC)


def parse_time(value: object) -> datetime:
    """Read a time. It stays naive if it names no zone. Ambiguous forms such as 01/02/2025 are refused."""
    try:
        parsed = _parse(value)
        if parsed and 1800 <= parsed.year <= 9000:
            return parsed
    except (ValueError, OverflowError, OSError):
        pass
    raise InvalidInputError(f"{str(value)[:60]!r} is not a time. Valid forms: {TIME_FORMS}")


def _parse(value: object) -> datetime | None:
    if isinstance(value, datetime):
        return value
    if isinstance(value, date):
        return datetime(value.year, value.month, value.day)
    text = str(value).strip()
    if re.fullmatch(r"\d{9,13}(\.\d+)?", text):
        seconds = float(text)
        return from_seconds(seconds / 1000 if seconds > 1e11 else seconds, UTC)
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        pass
    if numeric := re.match(r"(\d\d?)([./-])(\d\d?)\2\d{4}\b", text[:80]):
        first, second = int(numeric[1]), int(numeric[3])
        if numeric[2] != "." and first != second and max(first, second) <= 12:
            return None
        return parser.parse(text[:80], dayfirst=second <= 12, tzinfos=_known_offset)
    if len(text) > 80 or not re.match(r"\d{4}[-/.]\d|(?=.*[A-Za-z]{3}).*\b\d{4}\b", text):
        return None
    return parser.parse(text, default=datetime(2000, 1, 1), tzinfos=_known_offset)


def _known_offset(name: str | None, offset: int | None) -> int | None:
    if name and offset is None:
        raise ValueError(f"{name} could be one of several zones")
    return offset


def parse_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name.strip())
    except (KeyError, ValueError, OSError):
        raise InvalidInputError(
            f"{name[:60]!r} is not a time zone. Use an IANA name such as Europe/Lisbon, or UTC"
        ) from None


def in_zone(value: datetime | str, zone: tzinfo | None) -> datetime:
    """The time on the user's clock. A naive one is taken as on it already. No zone: this machine's."""
    moment = parse_time(value)
    if moment.tzinfo is None and zone:
        return moment.replace(tzinfo=zone)
    return on_clock(moment, zone)


def on_clock(moment: datetime, zone: tzinfo | None) -> datetime:
    """`astimezone` for any year. No zone: this machine's, which Windows knows only from 1970 to 3000."""
    try:
        return moment.astimezone(zone)
    except OSError:
        offset = moment.replace(year=1972).astimezone().tzinfo  # A leap year has every date.
        return moment.astimezone(offset) if moment.tzinfo else moment.replace(tzinfo=offset)


def from_seconds(seconds: float, zone: tzinfo | None) -> datetime:
    """`datetime.fromtimestamp` for any year. On Windows that one refuses times before 1970."""
    return on_clock(_EPOCH + timedelta(seconds=seconds), zone)


def present(given: datetime | str | None, zone: tzinfo | None) -> datetime:
    """The moment that words such as "last week" count from. One that names its offset keeps it."""
    moment = parse_time(given) if given else now().astimezone(zone)
    return moment if moment.tzinfo else in_zone(moment, zone)


def parse_stretch(value: object, present: datetime) -> tuple[datetime, datetime]:
    """The first and last moment of a time, a date, or words such as "3 days ago" and "last week".

    `present` carries the user's zone.
    """
    zone, text = present.tzinfo, " ".join(str(value).lower().split())[:80]

    def whole_days(first: date, last: date) -> tuple[datetime, datetime]:
        return datetime.combine(first, time.min, zone), datetime.combine(last, time.max, zone)

    if text == "now":
        return present, present
    if (ago := _AGO.fullmatch(text)) and (count := int(ago[1]) if ago[1].isdigit() else _COUNTS.get(ago[1])):
        unit = _SHORT_UNITS.get(ago[2], ago[2])
        step: dict[str, Any] = {f"{unit}s": min(count, 200) if unit == "year" else count}
        then = present - relativedelta(**step)
        return (then, then) if unit in ("minute", "hour") else whole_days(then, then)
    for phrase in (text, f"on {text}", f"in {text}"):  # A bare weekday or month is the last one.
        for frame in timeframes(f"{phrase}?", present.date()):
            if frame.span == (0, len(phrase)):
                return whole_days(frame.first, frame.last)
    try:
        moment = parse_time(value)
    except InvalidInputError as error:
        raise InvalidInputError(f"{error}; or words such as yesterday, 3 days ago or last week") from None
    if moment.tzinfo:
        return moment, moment
    return whole_days(moment, moment) if moment.time() == time.min else (moment.replace(tzinfo=zone),) * 2


def parse_ttl(value: object) -> timedelta:
    if isinstance(value, timedelta):
        return value
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([smhdw]?)", str(value).strip().lower())
    if not match or not 0 < (seconds := float(match[1]) * _UNITS[match[2]]) <= _LONGEST_TTL:
        raise InvalidInputError(
            f"{str(value)[:60]!r} is not a time to live. Use seconds, or a number and a unit "
            "(90s, 15m, 12h, 30d, 2w), above 0 and up to 100 years"
        )
    return timedelta(seconds=seconds)
