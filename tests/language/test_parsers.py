"""Properties of the parsers that we wrote."""

import csv
import io
import json
from contextlib import suppress
from datetime import UTC, date, datetime

from hypothesis import given, settings
from hypothesis import strategies as st

from wellkept import InvalidInputError
from wellkept.files import decode, json_values
from wellkept.language.arguments import Generaliser
from wellkept.language.chunks import chunks
from wellkept.language.credentials import Masker
from wellkept.language.errors import is_error
from wellkept.language.sameness import letters, same_question
from wellkept.language.timeframes import timeframes
from wellkept.memory.tool_use.failures import error_text
from wellkept.memory.transfer import markdown, tables
from wellkept.models.clock import parse_time

settings.register_profile("bounded", max_examples=200, deadline=None, derandomize=True, database=None)
settings.load_profile("bounded")

PIECES = """I my we live in moved to Porto not no longer last next week Friday May 31 2025 ago , . ? " ' ` -
# ( ) password = : / \\ 北京 ß İ 0000 9999 years days 999 Error Traceback"""
prose = st.text() | st.lists(st.sampled_from([*PIECES.split(), "\n"])).map(" ".join)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | prose,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["error", "id", ""]) | prose, inner)
    ),
    max_leaves=6,
)
days = st.dates(date(1800, 1, 1), date(9000, 1, 1))


@given(st.datetimes(datetime(1801, 1, 1), datetime(8999, 1, 1), timezones=st.none() | st.just(UTC)))
def test_a_time_is_read_back_from_its_usual_forms(moment):
    assert parse_time(moment.isoformat()) == moment
    for form in ("%d %B %Y", "%d.%m.%Y"):
        assert parse_time(moment.strftime(form)).date() == moment.date()


@given(prose)
def test_any_text_is_a_time_or_is_refused(text):
    with suppress(InvalidInputError):
        assert 1800 <= parse_time(text).year <= 9000


@given(prose, days)
def test_timeframes_run_forwards_and_do_not_overlap(text, today):
    frames = timeframes(text, today)
    assert all(frame.first <= frame.last and frame.label for frame in frames)
    edges = [edge for frame in frames for edge in frame.span]
    assert edges == sorted(edges)


@given(prose, st.integers(8, 60))
def test_chunks_are_short_and_lose_only_white_space(text, size):
    pieces = chunks(text, size)
    assert all(len(piece) <= size for piece in pieces)
    assert "".join("".join(pieces).split()) == "".join(text.split())


@given(prose, prose)
def test_a_token_is_masked_wherever_it_stands(before, after):
    token = "ghp_" + "a1B2" * 9
    assert token not in Masker(True).text(f"{before} {token} {after}")


@given(prose, prose)
def test_sameness_is_symmetric_and_minds_every_number(one, other):
    assert same_question(one, other) == same_question(other, one)
    assert not same_question(one, other) or letters(one) == letters(other)
    assert not same_question(f"{one} 3.11 x", f"{one} 3.12 x")


@given(values)
def test_any_output_has_a_short_error_text(output):
    assert is_error(output) in (True, False)
    assert len(error_text(output, Generaliser([output]))) <= 160


@given(
    st.lists(st.dictionaries(prose, values, max_size=2), min_size=1, max_size=3),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["\n", "\r\n", "\r\n\r\n"]),
)
def test_json_lines_and_arrays_read_the_same_however_they_are_saved(records, encoding, ending):
    for text in (
        ending.join(json.dumps(r, ensure_ascii=False) for r in records),
        json.dumps(records, indent=1),
    ):
        assert [value for _, value in json_values(decode(text.encode(encoding), "f"), "f")] == records


@given(st.binary())
def test_any_bytes_are_read_or_refused_by_name(content):
    try:
        json_values(decode(content, "the file"), "the file")
    except InvalidInputError as error:
        assert str(error).startswith("the file, line")


@given(
    st.lists(st.tuples(*[st.text('ab,;\t"\n é', min_size=1).map("x{}x".format)] * 2)), st.sampled_from(",;\t")
)
def test_a_table_reads_back_with_any_delimiter(rows, delimiter):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter, lineterminator="\n").writerows([("Question", "Answer"), *rows])
    assert [tuple(row.values()) for _, row in tables.rows(file.getvalue(), "f")] == rows


@given(
    st.lists(st.sampled_from(["- ", "1. ", "> ", "", "  - ", "    "]), min_size=1),
    st.sampled_from(["\n", "\n\n"]),
)
def test_no_line_of_markdown_is_lost(markers, between):
    text = between.join(f"{marker}word{number}." for number, marker in enumerate(markers))
    kept = " ".join(note.text for section in markdown.read_markdown(text)[1] for note in section.notes)
    assert [kept.count(f"word{number}.") for number in range(len(markers))] == [1] * len(markers)
