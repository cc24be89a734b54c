"""An error without its paths, numbers and ids, so that it is known when it is met again."""

import re

from wellkept.language.errors import Weight, lines_of, substance_of, telling_line, weigh
from wellkept.language.outputs import unwrap
from wellkept.language.placeholders import generalise

_MISSING_PROGRAM = re.compile(
    r"command not found: (?P<zsh>[\w.+-]+)|(?P<bash>[\w.+-]+): command not found(?!: )"
    r"|sh: (?:\d+: )?(?P<dash>[\w.+-]+): not found|'(?P<windows>[\w.+-]+)' is not recognized as"
)
_MISSING_FILE = re.compile(
    r"(?i)no such file|not found|does not exist"
    r"|(?:cannot|can't|could ?n[o']t|failed to|unable to) (?:find|open|resolve|load)"
)
_MISSING_MODULE = re.compile(r"(?i)(?:no module named|cannot find (?:module|package)|missing script:) \S")
_STATUS = re.compile(
    r"(?i)(?:\b(?:code|status|error|errno|signal|returned|HTTP\S{0,4})\W{1,3}"
    r"|\b(?=[45]\d\d (?-i:[A-Z])))(\d{1,3})\b"
)
_PORT = re.compile(r"(?::|port[ =])(\d{2,5})\b")
_REFS = re.compile(r"(?<=\] )\S+ -> \S+")  # In git's report on a push.
_WHO_SAYS_SO = re.compile(
    r"(?i)^(?:(?:\S*[/\\]\S*|\S+\.\w+(?::\d+)+|\S+\(\d+,\d+\)|line \d+|(?:ba|z)?sh|python[\d.]*|fatal"
    r"|(?:uncaught )?[\w.:]*(?:error|exception)): +)+"
)
_PATH = re.compile(r"[^\s'\"`(),]*[/\\][^\s'\"`(),]*")
_NUMBER = re.compile(r"<\w+>|(?<![^\W_])v?\d[\w.:]*")
_WORD = re.compile(r"-{0,2}\w(?:[\w.@+-]*\w)?")
_MOST_WORDS, _LEAST_IN_A_SENTENCE = 24, 4
_MOST_LINES, _MOST_SEARCHED = 40, 60


def missing_program(line: str) -> str:
    """The program that a shell could not find, if that is the error."""
    found = _MISSING_PROGRAM.search(line)
    return found[found.lastgroup or 0] if found else ""


def misses_a_file(line: str) -> bool:
    return bool(_MISSING_FILE.search(line)) and not missing_program(line)


def names_what_is_missing(line: str) -> bool:
    """A program, a module or a package's script."""
    return bool(missing_program(line) or _MISSING_MODULE.search(line))


def particulars(line: str) -> str:
    """All of a signature, and what else tells causes apart: a status, a closed port, a forbidden file."""
    kept = _STATUS.findall(line)
    if re.search(r"(?i)refused", line):
        kept += _PORT.findall(line)
    if re.search(r"(?i)permission denied|not permitted", line):
        kept += map(_last_part, _PATH.finditer(line))
    return " ".join([*_words(line), *kept])


def signature(line: str) -> str:
    """Equal for two lines that report the same error. Empty if too little is left to know it by."""
    words = _words(line) if substance_of(line) else []
    return " ".join(words[:_MOST_WORDS]) if len(words) > 1 or not "".join(words).isascii() else ""


def signatures_in(text: str) -> list[str]:
    """Of the errors that a pasted text may hold, the likeliest first. One may stand inside a sentence."""
    main = telling_line(text)
    lines = lines_of(unwrap(text).text)
    causes = [line for line in lines if len(lines) <= 3 or weigh(line) is Weight.CAUSE]
    found = [signature(line) for line in [main, *causes[:_MOST_LINES]]]
    words = _words(main)[:_MOST_SEARCHED] if weigh(main) > Weight.TEXT else []
    for size in range(min(len(words), _MOST_WORDS), _LEAST_IN_A_SENTENCE - 1, -1):
        found += [" ".join(words[start : start + size]) for start in range(len(words) - size + 1)]
    return list(dict.fromkeys(filter(None, found)))


def _words(line: str) -> list[str]:
    if program := missing_program(line):  # Each shell has its own words for it.
        return [program, "command", "not", "found"]
    message = _REFS.sub("", _WHO_SAYS_SO.sub("", line))
    if misses_a_file(line):  # Then the file's name is all that tells one such error from another.
        message = _PATH.sub(_last_part, line if message.lower().startswith("no such file") else message)
    elif len(message.split()) < 2:  # KeyError: 'city'
        message = line
    return _WORD.findall(_NUMBER.sub(" ", generalise(_PATH.sub(" ", message))).lower())


def _last_part(path: re.Match[str]) -> str:
    if path[0].startswith("@"):  # A scoped package.
        return path[0].replace("/", ".")
    return re.split(r"[/\\]", path[0].rstrip("/\\.:"))[-1]
