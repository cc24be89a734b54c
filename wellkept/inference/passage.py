"""A message as the keeping reader sees it: clauses in their context, with quoted material masked."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from wellkept.language.chunks import sentences
from wellkept.language.quoted import quoted

# A long message is mostly pasted. What the user says stands before or after that, so the middle is skipped.
_OPENING_TOKENS, _CLOSING_TOKENS = 176, 80
_MAX_CLAUSE_CHARACTERS = 300
_START, _BREAK, _MASK = 1, 2, 128000  # The ids of [CLS], [SEP] and [MASK].
_BLOCK, _QUOTATION = "\0", "\1"  # Stand in for each quoted character, so that offsets hold.
_CLAUSE = re.compile(r"\S.*?(?:[,;:](?=\s)|\s[-–]+(?=\s)|—|$)", re.DOTALL)

Tokenize = Callable[[str], list[int]]


class Clause(NamedTuple):
    start: int  # In the message.
    end: int
    sentence: int  # Where its sentence starts.
    tokens: slice  # In the passage's ids.


class Passage(NamedTuple):
    ids: list[int]
    clauses: list[Clause]  # Only those of sentences that were read whole.


class _Piece(NamedTuple):
    start: int
    end: int
    sentence: int
    starts_line: bool
    text: str


def passage(message: str, tokenize: Tokenize) -> Passage:
    pieces = list(_pieces(_masked(message)))
    opening = _fitting(pieces, _OPENING_TOKENS, tokenize)
    spare = _OPENING_TOKENS + _CLOSING_TOKENS - sum(len(ids) for _, ids in opening)
    closing = _fitting(reversed(pieces[len(opening) :]), spare, tokenize)[::-1]
    skipped = pieces[len(opening) : len(pieces) - len(closing)]
    # The unread part of a sentence might reverse the rest.
    partly_read = {piece.sentence for piece in skipped}
    partly_read |= {piece.sentence for piece in pieces if len(piece.text) > _MAX_CLAUSE_CHARACTERS}
    ids, clauses = [_START], []
    for piece, piece_ids in opening + closing:
        if piece.sentence not in partly_read and any(map(str.isalnum, piece.text)):
            tokens = slice(len(ids), len(ids) + len(piece_ids))
            clauses.append(Clause(piece.start, piece.end, piece.sentence, tokens))
        ids += piece_ids
    return Passage([*ids, _BREAK], [clause for clause in clauses if ids[clause.tokens]])


def _masked(message: str) -> str:
    text = message.replace(_BLOCK, " ").replace(_QUOTATION, " ")
    parts, position = [], 0
    for start, end, inline in quoted(text):
        parts += [text[position:start], (_QUOTATION if inline else _BLOCK) * (end - start)]
        position = end
    return "".join([*parts, text[position:]])


def _pieces(masked: str) -> Iterator[_Piece]:
    end = 0
    for part in re.split(f"({_BLOCK}+)", masked):
        for sentence in sentences(part):
            start = masked.index(sentence, end)
            for clause in _CLAUSE.finditer(sentence):
                starts_line = end > 0 and "\n" in masked[end : start + clause.start()]
                end = start + clause.end()
                text = re.sub(f"([{_BLOCK}{_QUOTATION}])\\1+", r"\1", clause[0])
                yield _Piece(start + clause.start(), end, start, starts_line, text)


def _fitting(pieces: Iterable[_Piece], room: int, tokenize: Tokenize) -> list[tuple[_Piece, list[int]]]:
    fitting = []
    for piece in pieces:
        ids = _token_ids(piece, tokenize)
        room -= len(ids)
        if room < 0:
            break
        fitting.append((piece, ids))
    return fitting


def _token_ids(piece: _Piece, tokenize: Tokenize) -> list[int]:
    # The tokenizer drops line breaks, which are what shows that a letter or a log was pasted.
    ids = [_BREAK] if piece.starts_line else []
    if piece.text == _BLOCK:
        return [*ids, _MASK]
    return ids + tokenize(piece.text[:_MAX_CLAUSE_CHARACTERS].replace(_QUOTATION, '"[MASK]"'))
