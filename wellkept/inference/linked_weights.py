"""Weights behind a symbolic link, which is how the hub's cache and many model folders hold them."""

import mmap
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any


@contextmanager
def linked_weights(options: Any, graph: Path | bytes, folder: Path) -> Iterator[None]:
    """Make the session inside this block.

    onnxruntime refuses a link that leads out of the model's folder, so it is handed those files' contents,
    which it copies. Releases that cannot take them do not refuse links either.
    """
    hand_over = getattr(options, "add_external_initializers_from_files_in_memory", None)
    beside = graph.parent if isinstance(graph, Path) else folder
    links = [path for path in beside.iterdir() if path != graph and path.is_symlink() and path.is_file()]
    with ExitStack() as stack:

        def mapped(path: Path) -> mmap.mmap:
            with path.open("rb") as file:
                return stack.enter_context(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))

        if links and hand_over:
            content = mapped(graph) if isinstance(graph, Path) else graph
            weights = {path.name: mapped(path) for path in links if content.find(path.name.encode()) >= 0}
            if weights:
                hand_over(list(weights), list(weights.values()), [len(one) for one in weights.values()])
        yield
