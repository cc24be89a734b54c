"""Times before 1970, with a C library that refuses them as Windows's does."""

import os
import shutil
import subprocess
import sys

import pytest

LIKE_WINDOWS = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <time.h>
#define REFUSING(name) struct tm *name(const time_t *time, struct tm *result) { \\
    if (*time < 0 || *time > 32535215999) { errno = EINVAL; return 0; } \\
    return ((struct tm *(*)(const time_t *, struct tm *))dlsym(RTLD_NEXT, #name))(time, result); }
REFUSING(localtime_r)
REFUSING(gmtime_r)
"""
PROGRAM = """
import contextlib, datetime, sys
from wellkept import Memory

with contextlib.suppress(OSError):
    datetime.datetime.fromtimestamp(-1e8)
    sys.exit("the stand-in was not loaded")
with Memory() as memory:
    memory.personal.record(["I moved to Leeds."], at="1965-03-01T23:30")
    memory.personal.record(["I will wake from the freezer."], at="3500-01-01")
    said = {"role": "user", "content": "We watched the landing.", "time_created": "1969-07-20 21:00"}
    memory.personal.record(messages=[said])
    memory.tools.record([{"tool_name": "punch", "output": "ok", "create_time": "1968-01-01 09:00:00"}])
    print(memory.personal.retrieve("What did we watch in July 1969?").memories)
    print(memory.personal.retrieve("Where do I live?", as_of="1966-01-01", now="1967-01-01").memories)
    print(memory.context("When did I move to Leeds?"))
"""


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("cc"), reason="needs Linux and a C compiler")
def test_they_are_stored_and_recalled_on_the_machines_own_clock(folder, tmp_path):
    library = tmp_path / "like_windows.so"
    subprocess.run(
        ["cc", "-shared", "-fPIC", "-xc", "-", "-o", library], input=LIKE_WINDOWS, text=True, check=True
    )
    env = os.environ | {"LD_PRELOAD": str(library), "WELLKEPT_TIMEZONE": "", "TZ": "EST5"}
    done = subprocess.run([sys.executable, "-c", PROGRAM], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "1965-03-01" in done.stdout and "the landing" in done.stdout and "1965-03-02" not in done.stdout
