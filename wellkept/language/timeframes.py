"""Stretches of time in English text, read against the moment of speaking.

Date libraries give a point for "last week" and find dates in words such as "may" or "sat". Recall needs the
stretch, and no false finds, so the phrases are listed here and dateutil does the arithmetic.
"""

import re
from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from wellkept.language.english import MONTHS, NUMBERS, PAST_VERB, WEEKDAYS

_DAY = timedelta(days=1)


class Timeframe(NamedTuple):
    first: date
    last: date
    span: tuple[int, int] = (0, 0)  # Where the text says it.
    relative: bool = False  # It would mean something else on another day.

    @property
    def label(self) -> str:
        """ISO 8601, at the precision of the stretch."""
        if self.first == self.last:
            return self.first.isoformat()
        for unit, form in (("year", "%Y"), ("month", "%Y-%m")):
            if _whole(unit, self.first) == self[:2]:
                return self.first.strftime(form)
        return f"{self.first}/{self.last}"


Days = tuple[date, date]
_COUNTS = NUMBERS | {"a": 1, "an": 1, "a couple of": 2, "a couple": 2, "a few": 3, "couple of": 2, "few": 3}
_COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(sorted(_COUNTS, key=len, reverse=True))})"
_UNIT = "(?P<unit>day|week|month|year)"
_MONTH = rf"(?P<month>{'|'.join(MONTHS)}|(?:jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\b\.?)"
_DATE = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_WEEKDAY = f"(?P<weekday>{'|'.join(WEEKDAYS)})"
_WHICH = "(?P<which>last|this past|this coming|this|next)"
_NAMED_DAYS = {"the day before yesterday": -2, "the day after tomorrow": 2, "yesterday": -1, "last night": -1}
_NAMED_DAYS |= {"tomorrow": 1} | dict.fromkeys(
    ["today", "tonight", "this morning", "this afternoon", "this evening"], 0
)
_AHEAD = re.compile(
    r"(?i)\b(?:will|going to|planning|upcoming|next|due|scheduled|by|until)\b|'ll\b"
    r"|\b(?:pushed|moved|postponed|rescheduled|extended|delayed)(?: \w+){0,3}? to (?:the )?"
    rf"(?:\d\d?(?:st|nd|rd|th)? (?:of )?)?(?:{'|'.join([*MONTHS, *WEEKDAYS])})\b"
)
_PAST = re.compile(rf"(?i)\b(?:{PAST_VERB}|since)\b")


_OFFSET_BEFORE = re.compile(r"(?i)\b(?:day|week|fortnight|month|year)s? (?:from|after|before|ago) (?:the )?$")
_OFFSET_AFTER = re.compile(r"(?i)(?:(?<=day)|(?<=row)) (?:week|fortnight)\b")
_ANY_TIME = re.compile(
    r"(?i)\d{4}|day|week|month|year|night|morning|afternoon|evening|tomorrow"
    r"|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
)


def may_name_a_time(text: str) -> bool:
    """A quick look, which rules out most texts."""
    return bool(_ANY_TIME.search(text))


def looks_back(text: str) -> bool:
    """Whether it has a verb in the past tense, or "since"."""
    return bool(_PAST.search(text))


def timeframes(text: str, today: date) -> list[Timeframe]:
    """In the text's order. A bare "in March" is the last one, unless the text looks ahead."""
    if not may_name_a_time(text):
        return []
    ahead = bool(_AHEAD.search(text)) or not (looks_back(text) or text.rstrip().endswith("?"))
    found: list[Timeframe] = []
    for pattern, read in _PHRASES:
        for match in pattern.finditer(text):
            if any(match.start() < other.span[1] and other.span[0] < match.end() for other in found[-20:]):
                continue
            if read is not _offset_day and _is_part_of_a_sum(text, match):
                continue
            parts = {name: part.lower() for name, part in match.groupdict().items() if part}
            try:
                found.append(Timeframe(*read(parts, today, ahead), match.span(), "year" not in parts))
            except (ValueError, OverflowError):  # 31 February
                continue
    return sorted(found, key=lambda frame: frame.span)


def _is_part_of_a_sum(text: str, match: re.Match[str]) -> bool:
    """In "the week after 3 March" or "tomorrow week", the date that is named is not the one that is meant."""
    before = _OFFSET_BEFORE.search(text, max(0, match.start() - 30), match.start())
    return bool(before or _OFFSET_AFTER.match(text, match.end()))


def _whole(unit: str, day: date) -> Days:
    first = {
        "day": day,
        "week": day - timedelta(days=day.weekday()),
        "month": day.replace(day=1),
        "year": day.replace(month=1, day=1),
    }[unit]
    return first, _shift(first, unit, 1) - _DAY


def _shift(day: date, unit: str, count: int) -> date:
    steps = {"day": relativedelta(days=1), "week": relativedelta(weeks=1), "month": relativedelta(months=1)}
    steps["fortnight"] = relativedelta(weeks=2)
    return day + steps.get(unit, relativedelta(years=1)) * count


def _count(parts: dict[str, str]) -> int:
    count = parts.get("count", "1")
    return int(count) if count.isdigit() else _COUNTS[count]


def _calendar(parts: dict[str, str], today: date, ahead: bool) -> Days:
    if "month" not in parts:
        return _whole("year", date(int(parts["year"]), 1, 1))
    name = parts["month"]
    month = int(name) if name.isdigit() else [full[:3] for full in MONTHS].index(name[:3]) + 1
    unit, which = "day" if "day" in parts else "month", parts.get("which", "")
    day = date(int(parts.get("year", today.year)), month, int(parts.get("day", 1)))
    if "year" not in parts and which != "this":
        first, last = _whole(unit, day)
        if which in ("next", "this coming") or (ahead and not which):
            if first <= today if which else last < today:
                day = _shift(day, "year", 1)
        elif last >= today if which else first > today:
            day = _shift(day, "year", -1)
    return _whole(unit, day)


def _named_day(parts: dict[str, str], today: date, _: bool) -> Days:
    return _whole("day", today + _NAMED_DAYS[parts["name"]] * _DAY)


def _offset_day(parts: dict[str, str], today: date, ahead: bool) -> Days:
    """As in "a week from tomorrow" and "two days before last Friday"."""
    anchor = (_weekday if "weekday" in parts else _named_day)({"name": "today"} | parts, today, ahead)[0]
    backwards = parts["way"] in ("before", "ago")
    return _whole("day", _shift(anchor, parts["step"], -_count(parts) if backwards else _count(parts)))


def _weekday(parts: dict[str, str], today: date, ahead: bool) -> Days:
    which = parts.get("which", "this")
    wanted = WEEKDAYS.index(parts["weekday"]) if "weekday" in parts else 5
    length = 0 if "weekday" in parts else 1  # The weekend.
    since = (today.weekday() - wanted) % 7
    if which in ("last", "this past"):
        if since <= length:
            since += 7
    elif which != "this" or (ahead and since > length):
        since -= 7
    return today - since * _DAY, today + (length - since) * _DAY


def _adjacent(parts: dict[str, str], today: date, _: bool) -> Days:
    steps = {"last": -1, "this past": -1, "this": 0}.get(parts["which"], 1)
    return _whole(parts["unit"], _shift(today, parts["unit"], steps))


def _distance(parts: dict[str, str], today: date, _: bool) -> Days:
    return _whole(parts["unit"], _shift(today, parts["unit"], _count(parts) * (-1 if "ago" in parts else 1)))


def _recent(parts: dict[str, str], today: date, _: bool) -> Days:
    return _shift(today, parts["unit"], -_count(parts)), today


_PHRASES: list[tuple[re.Pattern[str], Callable[[dict[str, str], date, bool], Days]]] = [
    (re.compile(rf"(?<![\w-]){pattern}(?![\w-]|(?<=may|ril|une)['’]s)", re.IGNORECASE | re.ASCII), read)
    for pattern, read in (
        (
            rf"{_COUNT} (?P<step>day|week|fortnight|month|year)s? (?P<way>from|after|before|ago) "
            rf"(?:(?P<name>{'|'.join(_NAMED_DAYS)})|(?:{_WHICH} )?{_WEEKDAY}|now)",
            _offset_day,
        ),
        (rf"{_YEAR}-(?P<month>\d\d)(?:-(?P<day>\d\d))?", _calendar),
        (rf"{_DATE} (?:of )?{_MONTH}(?:,? {_YEAR})?", _calendar),
        (rf"{_MONTH} {_DATE}(?:(?:, ?| ){_YEAR})?", _calendar),
        (rf"{_MONTH},? (?:of )?{_YEAR}", _calendar),
        (rf"{_WHICH} {_MONTH}", _calendar),
        (rf"(?:in|during|since|early|late|mid|end of|start of) {_MONTH}", _calendar),
        (rf"(?:in|during|since|of) {_YEAR}", _calendar),
        (f"(?P<name>{'|'.join(_NAMED_DAYS)})", _named_day),
        (rf"(?:the (?:last|past)|past) (?:{_COUNT} )?{_UNIT}s?(?! of\b)", _recent),
        (rf"last {_COUNT} {_UNIT}s", _recent),
        (rf"{_COUNT} {_UNIT}s? (?P<ago>ago|back)", _distance),
        (rf"(?:{_WHICH}|on) {_WEEKDAY}(?! (?:morning|afternoon|evening|night)s)", _weekday),
        (rf"(?:{_WHICH}|over the) weekend", _weekday),
        (rf"(?<!the )(?<!my ){_WHICH} (?P<unit>week|month|year)", _adjacent),
    )
]
