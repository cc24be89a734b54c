import time

import pytest

from wellkept.language.quoted import quoted


def parts(text):
    return [text[start:end] for start, end, _ in quoted(text)]


@pytest.mark.parametrize(
    ("before", "part", "after"),
    [
        ("Why?\n", "```py\nprint('I live in Oslo')\n```", "\nThanks"),
        ("Why?\n", "~~~\nI live in Oslo\n~~~", ""),
        ("Cut short: ", "```\nI live in Oslo", ""),
        ("", "````\n```\ninner\n```\n````", " after"),
        ("Fix ", '"""I live in Oslo"""', " please"),
        ("", "> I live in Oslo", "\nI don't"),
        ("", "<ide_selection>\nI live in Oslo\n</ide_selection>", "\nexplain"),
        ("", '<file path="a.txt"><b>I</b> live in Oslo</FILE>', " explain"),
        ("hello\n", "<system-reminder>\nI live in Oslo", ""),
        ("Note ", "<private>I live in Oslo", ""),
        ("She said ", '"I live in Oslo now"', " and left"),
        ("She said ", "“I live in Oslo now”", " and left"),
        ("She said ", "'I don't live in Oslo'", " and left"),
    ],
)
def test_what_is_not_the_writer_speaking(before, part, after):
    assert parts(before + part + after) == [part]


@pytest.mark.parametrize(
    "text",
    [
        "",
        'Call me "Teo".',
        "I'm sure it's my parents' house and they're in",
        "We use <button> for actions, and List<String> for names",
        "Keep it so that a < b and c > d",
        'My screen is 27" wide and my other one is 24" wide',
        "Run `make test` first",
    ],
)
def test_the_writers_own_words(text):
    assert parts(text) == []


def test_only_the_tags_around_what_the_user_typed_are_the_clients():
    assert parts("<user_query>I am a vet</user_query>") == ["<user_query>", "</user_query>"]


def test_only_a_quotation_is_inline():
    found = quoted('He said "it is all fine".\n```\n"this is not a quotation"\n```')
    assert [part.inline for part in found] == [True, False]


@pytest.mark.parametrize("unit", ['"a ', "<a ", "<a>", "'a ", "“a ", "`", "> \n"])
def test_unbalanced_marks_take_little_time(unit):
    started = time.process_time()
    quoted(unit * 50_000)
    assert time.process_time() - started < 3
