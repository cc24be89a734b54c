"""Starts Wellkept from a plugin's folder: `start.py serve CLIENT` or `start.py hook CLIENT`.

The packages are installed beside it on the first start. Until they are there, the handshake is answered from
a recording, calls wait, and hooks do nothing. It needs only the standard library.
"""

import os
import sys
import zlib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".plugin-venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# A client may copy the folder, or update it in place.
STAMP = ENVIRONMENT / f"ready-{zlib.crc32(os.fsencode(ROOT) + (ROOT / 'pyproject.toml').read_bytes()):08x}"


def install():
    import subprocess

    command = [os.environ.get("UV") or "uv", "sync", "--quiet", "--no-dev", "--python", sys.executable]
    settings = os.environ | {"UV_PROJECT_ENVIRONMENT": str(ENVIRONMENT)}
    if subprocess.run(
        command, cwd=ROOT, env=settings, stdin=subprocess.DEVNULL, stdout=sys.stderr
    ).returncode:
        sys.exit("wellkept: its packages could not be installed. The next start tries again.")
    STAMP.touch()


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
