"""Starts Wellkept from a plugin's folder: `start.py serve CLIENT` or `start.py hook CLIENT`.

The packages are installed in the user's cache on the first start. Until they are there, the handshake is
answered from
a recording, calls wait, and hooks do nothing. It needs only the standard library.
"""

import os
import sys
import zlib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Not beside the plugin: Codex replaces that folder while the first conversation is under way.
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or Path.home() / ".cache")
ENVIRONMENT = CACHE / "wellkept" / f"plugin-{zlib.crc32(os.fsencode(ROOT)):08x}"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP = ENVIRONMENT / f"ready-{zlib.crc32((ROOT / 'pyproject.toml').read_bytes()):08x}"


def install():
    import shutil
    import subprocess
    import time

    for stamp in ENVIRONMENT.parent.glob("plugin-*/ready-*"):  # Those of plugins that have been removed.
        if stamp.is_file() and not Path(os.fsdecode(stamp.read_bytes())).exists():
            shutil.rmtree(stamp.parent, ignore_errors=True)
    command = [os.environ.get("UV") or "uv", "sync", "--quiet", "--no-dev", "--python", sys.executable]
    options = {"env": os.environ | {"UV_PROJECT_ENVIRONMENT": str(ENVIRONMENT)}, "stdin": subprocess.DEVNULL}
    for _ in range(3):
        if not subprocess.run(
            [*command, "--project", ROOT], cwd=Path.home(), stdout=sys.stderr, **options
        ).returncode:
            STAMP.write_bytes(os.fsencode(ROOT))
            return
        time.sleep(1)
    sys.exit("wellkept: its packages could not be installed. The next start tries again.")


def serve_once_installed(command):
    import subprocess

    sys.path.insert(0, str(ROOT))
    from wellkept.server.wire import Wire

    wire = Wire("core")
    install()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

        def take(line):
            server.stdin.write(line)
            server.stdin.flush() if line else server.stdin.close()

        wire.hand_over(take)
        for line in server.stdout:
            wire.send(line)
    sys.exit(server.returncode)


def main(job, client=""):
    if client == "gemini-cli" and job == "hook" and "GEMINI_PROJECT_DIR" not in os.environ:
        return  # The other clients load Gemini CLI's file of hooks too, beside their own.
    command = [str(PYTHON), "-P", "-m", "wellkept", job, f"--plugin={client or 'any'}"]
    if not STAMP.exists():
        if job == "serve":
            serve_once_installed(command)
    elif os.name == "nt":  # There, exec starts another process and ends this one.
        import subprocess

        sys.exit(subprocess.call(command))
    else:
        os.execv(PYTHON, command)


if __name__ == "__main__":
    main(*sys.argv[1:])
