"""Turning a file into text."""

import pytest

from wellkept import InvalidInputError
from wellkept.files import decode


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", ["- José pays €5\n", "- It’s 5 °C\n", "plain\n" * 50_000 + "Zoë\n"], ids=len)
def test_text_reads_the_same_in_each_encoding_however_late_its_first_accent(text, encoding):
    assert decode(text.replace("\n", "\r\n").encode(encoding), "f") == text


@pytest.mark.parametrize("content", [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "Zoë café".encode()[:-1]])
def test_what_is_not_text_is_refused(content):
    with pytest.raises(InvalidInputError, match="not valid text"):
        decode(content, "f")
