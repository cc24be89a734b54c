"""CSV as spreadsheets save it: any delimiter, and titles or blank rows round the table."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from wellkept.memory.transfer.objects import Fields, field_name
from wellkept.models import limits
from wellkept.models.errors import InvalidInputError

_HEADER_WITHIN = 20  # Rows.
_NUMERIC_DATE = re.compile(r"(\d\d?)[/-](\d\d?)[/-](\d{4})\b")


def has_header(text: str) -> bool:
    header = _header(text)
    return header is not None and len(header[2]) > 1


def rows(text: str, name: str) -> list[tuple[str, dict[str, str]]]:
    found = list(_rows(text, name))
    _settle_dates([row for _, row in found])
    return found


def _settle_dates(table: list[dict[str, str]]) -> None:
    """02/04/2025 could be either of two days, unless another date, such as 14/03/2025, shows the order."""
    dates = [
        (row, column, match)
        for row in table
        for column, cell in row.items()
        if field_name(column).endswith("_at") and (match := _NUMERIC_DATE.match(cell))
    ]
    day_first = any(int(match[1]) > 12 for *_, match in dates)
    if day_first == any(int(match[2]) > 12 for *_, match in dates):
        return
    for row, column, match in dates:
        day, month = (match[1], match[2]) if day_first else (match[2], match[1])
        row[column] = f"{match[3]}-{month:0>2}-{day:0>2}{row[column][match.end() :]}"


def _rows(text: str, name: str) -> Iterator[tuple[str, dict[str, str]]]:
    if not text.strip():
        return
    if not (found := _header(text)):
        raise InvalidInputError(
            f"{name} has no header row. Name a column `content`, or two `question` and `answer`."
        )
    delimiter, skipped, header = found
    if len(set(filter(None, header))) < len(list(filter(None, header))):
        raise InvalidInputError(f"{name}, line {skipped}: two columns have the same name.")
    csv.field_size_limit(max(csv.field_size_limit(), limits.TEXT + 1))
    reader = csv.reader(_lines(text, skipped), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = skipped + 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells[len(header) :]):
                raise csv.Error(f"it has more cells than the header. Quote text that holds {delimiter!r}")
            if any(cells) and [cell.lower() for cell in cells] != header:
                names = (heading or f"column_{n}" for n, heading in enumerate(header, 1))
                yield f"line {line}", dict(zip(names, cells, strict=False))
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise InvalidInputError(f"{name}, line {line}: is not valid CSV: {error}.") from None


def _header(text: str) -> tuple[str, int, list[str]] | None:
    """The delimiter, the line and the cells of the row that names the most known columns."""
    best, found, filled, after_a_blank = (0, 0), None, 0, False
    for number, line in enumerate(islice(_lines(text, 0), _HEADER_WITHIN), 1):
        for delimiter in ",;\t|":
            cells = next(csv.reader([line[:5000]], delimiter=delimiter, skipinitialspace=True), [])
            known = {field_name(cell) for cell in cells} & Fields.model_fields.keys()
            rank = (len(known), sum(map(bool, cells)))
            # A title such as "Notes" can pass for a header, until a blank line and the real one follow.
            follows = after_a_blank and rank == best == (1, 1) and filled == 1
            if known & {"content", "response"} and (rank > best or follows):
                best, found = rank, (delimiter, number, [cell.strip().lower() for cell in cells])
        after_a_blank = not line.strip()
        filled += 0 if after_a_blank else 1
    if found and len(found[2]) == 1:  # One column: a comma is part of the text.
        return "\x1f", found[1], found[2]
    return found


def _lines(text: str, skipped: int) -> Iterator[str]:
    return islice(io.StringIO(text), skipped, None)
