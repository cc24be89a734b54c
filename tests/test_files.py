"""Turning a file into text."""

import pytest

from wellkept import InvalidInputError
from wellkept.files import decode


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("text", ["- José pays €5\n", "- It’s 5 °C\n", "plain\n" * 50_000 + "Zoë\n"], ids=len)
def test_text_reads_the_same_in_each_encoding_however_late_its_first_accent(text, encoding):
    assert decode(text.replace("\n", "\r\n").encode(encoding), "f") == text


@pytest.mark.parametrize(
    "line", ["José pays €5.", "It’s 5 °C.", "Ask Zoë or Søren.", "It is “done” — ship it."]
)
def test_a_western_file_from_windows_keeps_its_few_accents(line):
    text = f"# Rules\n\n- We use pnpm, not npm.\n- {line}\n- Releases are cut on Thursdays from main.\n"
    assert decode(text.encode("cp1252"), "f") == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("Релизы выходят по четвергам.\n", "cp1251"), ("テストは毎晩実行します。\n", "cp932")],
)
def test_another_script_is_not_taken_for_accented_latin(text, encoding):
    assert decode(text.encode(encoding), "f") == text


@pytest.mark.parametrize("content", [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "Zoë café".encode()[:-1]])
def test_what_is_not_text_is_refused(content):
    with pytest.raises(InvalidInputError, match="not valid text"):
        decode(content, "f")
