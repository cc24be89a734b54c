"""Real sentences to measure with."""

import ast
import json
import random
import re
import sysconfig
import warnings
from pathlib import Path
from pydoc_data.topics import topics


def sentences(path=None):
    """From a JSON list or a file of lines. With no file, from the documentation that comes with Python."""
    if path:
        text = Path(path).read_text("utf-8")
        found = json.loads(text) if text.lstrip().startswith("[") else text.splitlines()
        return list(dict.fromkeys(filter(None, found)))
    prose = " ".join(" ".join([*topics.values(), *_docstrings()]).split())
    whole = re.compile(r"[A-Z][\w ,'()-]{30,200}\.")
    found = sorted({part for part in re.split(r"(?<=\.) (?=[A-Z])", prose) if whole.fullmatch(part)})
    random.Random(0).shuffle(found)
    return found


def _docstrings():
    for file in sorted(Path(sysconfig.get_path("stdlib")).rglob("*.py")):
        if not {"site-packages", "test", "tests"} & set(file.parts):
            with warnings.catch_warnings(action="ignore"):
                nodes = ast.walk(ast.parse(file.read_bytes()))
            documented = (ast.Module, ast.ClassDef, ast.FunctionDef)
            yield from (ast.get_docstring(node) or "" for node in nodes if isinstance(node, documented))
