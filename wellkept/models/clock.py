"""The current time, and times as people write them."""

import re
from datetime import UTC, date, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

from dateutil import parser

from wellkept.models.errors import InvalidInputError

TIME_FORMS = "2025-03-14, 2025-03-14T09:30:00, 2025-03-14 09:30+01:00, 14 March 2025, or Unix seconds"
_UNITS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_LONGEST_TTL = 100 * 365 * 86400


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
        return datetime.fromtimestamp(seconds / 1000 if seconds > 1e11 else seconds, UTC)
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


def in_zone(time: datetime | str, zone: tzinfo | None) -> datetime:
    """The time on the user's clock. A naive one is taken as on it already. No zone: this machine's."""
    moment = parse_time(time)
    if moment.tzinfo is None and zone:
        return moment.replace(tzinfo=zone)
    return moment.astimezone(zone)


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
