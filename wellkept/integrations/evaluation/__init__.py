"""Marking the decision against data sets in agent-memory-sdk's format."""

import json
from collections.abc import Iterable
from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import Path

from pydantic import BaseModel, ValidationError

from wellkept.files import decode
from wellkept.memory.facade import Memory
from wellkept.models.arguments import Query, Share, Tags, Text, TtlLike, explain
from wellkept.models.enums import MemoryAction, MemoryScope, MemoryType
from wellkept.models.errors import InvalidInputError


class Seed(BaseModel):
    query: Query
    response: Text
    type: MemoryType = MemoryType.CONVERSATION
    scope: MemoryScope = MemoryScope.USER
    tags: Tags | None = None
    ttl: TtlLike | None = None
    confidence: Share = 1.0
    requires_verification: bool = False


class Case(BaseModel):
    query: Query
    expected_action: MemoryAction
    expected_query: str | None = None  # The stored question whose answer must come first.


class Dataset(BaseModel):
    name: str = ""
    memories: list[Seed]
    cases: list[Case]


class Failure(BaseModel):
    query: str
    expected: str
    actual: str
    confidence: float
    reasons: list[str]


class Marks(BaseModel):
    dataset: str
    total: int
    correct: int
    precision: float
    failures: list[Failure]


def load_datasets(path: Path | None) -> list[Dataset]:
    """One file, the *.json files of a folder, or the built-in sets."""
    location: Traversable = path or resources.files(__name__) / "datasets"
    files: Iterable[Traversable] = (
        location.iterdir() if location.is_dir() else [location] if location.is_file() else []
    )
    chosen = [file for file in files if file is location or file.name.lower().endswith(".json")]
    if not chosen:
        raise InvalidInputError(f"datasets: there is no .json file at {location}.")
    return [_read(file) for file in sorted(chosen, key=lambda file: file.name)]


def seed(memory: Memory, dataset: Dataset) -> None:
    for answer in dataset.memories:
        memory.remember(**dict(answer))


def mark(memory: Memory, dataset: Dataset) -> Marks:
    """Strict: the action must be the expected one, and so must the memory where the case names one."""
    seed(memory, dataset)
    failures = []
    for case in dataset.cases:
        decision = memory.resolve(case.query)
        expected, actual = str(case.expected_action), str(decision.action)
        if case.expected_query and decision.context:
            expected += f" of {case.expected_query.strip()!r}"
            actual += f" of {decision.context[0].entry.query!r}"
        if actual != expected:
            reasons = decision.reasons + decision.differences
            confidence = round(decision.confidence, 4)
            failures.append(
                Failure(
                    query=case.query, expected=expected, actual=actual, confidence=confidence, reasons=reasons
                )
            )
    total = len(dataset.cases)
    correct = total - len(failures)
    return Marks(
        dataset=dataset.name,
        total=total,
        correct=correct,
        precision=correct / max(1, total),
        failures=failures,
    )


def _read(file: Traversable) -> Dataset:
    try:
        dataset = Dataset.model_validate(json.loads(decode(file.read_bytes(), file.name)))
    except ValidationError as error:
        raise InvalidInputError(f"{file}: {explain(error)}") from None
    except (OSError, ValueError, RecursionError) as error:
        raise InvalidInputError(f"{file} cannot be read as JSON: {error}.") from None
    dataset.name = dataset.name or Path(file.name).stem
    return dataset
