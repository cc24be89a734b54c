"""The memory that six open windows take, once each has recorded a note. It runs on Linux.

uv run python benchmarks/windows.py [COMMAND]

COMMAND starts another release's server.
"""

import sys
import tempfile
from contextlib import ExitStack

import psutil
from servers import Wellkept

WINDOWS = 6


def main(command=None):
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        servers = [stack.enter_context(Wellkept(command, folder)) for _ in range(WINDOWS)]
        for number, server in enumerate(servers):
            project = f"shop{number}"
            for port in (8443, 9443):  # The second needs the change reader, so every model is loaded.
                server.call("record_project_memory", project=project, content=f"Staging is on port {port}.")
            found = server.call("recall_memory", project=project, query="Which port is staging on?")
            assert "9443" in found
        sizes = [psutil.Process(server.process.pid).memory_full_info().pss / 1e6 for server in servers]
    print(f"{WINDOWS} servers take {sum(sizes):.0f} MB of proportional memory")


if __name__ == "__main__":
    main(*sys.argv[1:])
