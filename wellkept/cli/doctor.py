"""`wellkept doctor`."""

import logging
import sys
from pathlib import Path

from wellkept import spool
from wellkept.cli.common import DEFAULTS, Flag, Options, progress_bar
from wellkept.integrations.clients.checks import check_clients, check_plugins
from wellkept.integrations.clients.locations import project_at
from wellkept.memory.facade import Memory


def doctor(*, dry_run: Flag = False, project: Flag = False, options: Options = DEFAULTS) -> None:
    """Check the store, its indexes and the models, and rebuild what can be. Exits with 1 if a fault remains.

    It also starts the server and the hooks as each of your clients has them configured.

    Args:
        dry_run: Only check.
        project: Also run the commands in this repository's client files. Use it only if you trust them.
    """
    with progress_bar("Indexing", quiet=not sys.stderr.isatty()) as advance:
        findings = Memory.examine(settings := options.settings(), mend=not dry_run, progress=advance)
    logging.getLogger("mcp").setLevel(logging.CRITICAL)  # It logs a traceback for each line that is not JSON.
    findings += check_clients(None)
    if project:
        findings += check_clients(project_at(Path.cwd())[0])
    hooked = [one.part for one in findings if "hook" in one.detail]
    findings += check_plugins(spool.folder_of(settings), hooked)
    options.show({"findings": findings}, [f"{f.state:<7} {f.part:<14} {f.detail}" for f in findings])
    if any(finding.state == "broken" for finding in findings):
        sys.exit(1)
