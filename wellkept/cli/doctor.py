"""`wellkept doctor`."""

import sys

from wellkept.cli.common import DEFAULTS, Flag, Options, progress_bar
from wellkept.memory.facade import Memory


def doctor(*, dry_run: Flag = False, options: Options = DEFAULTS) -> None:
    """Check the store, its indexes and the models, and rebuild what can be. Exits with 1 if a fault remains.

    Args:
        dry_run: Only check.
    """
    with progress_bar("Indexing", quiet=not sys.stderr.isatty()) as advance:
        findings = Memory.examine(options.settings(), mend=not dry_run, progress=advance)
    options.show({"findings": findings}, [f"{f.state:<7} {f.part:<9} {f.detail}" for f in findings])
    if any(finding.state == "broken" for finding in findings):
        sys.exit(1)
