"""Runs Python in a process of its own, for what must not happen to pytest's."""

import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

_POWERS = "-dac_override,-dac_read_search,-fowner,-chown"


def without_privileges():
    """The start of a command line under which permissions bind, as they do not bind root."""
    if os.geteuid():
        return []
    if not shutil.which("setpriv"):
        pytest.skip("root needs setpriv to give up its privileges")
    return ["setpriv", f"--bounding-set={_POWERS}", f"--inh-caps={_POWERS}"]


def run_python(code, folder, *, before=(), timeout=180, **environment):
    """Run code that must succeed, with the tests' modules at hand. Returns the ended process."""
    path = os.pathsep.join(
        [*filter(None, [os.environ.get("PYTHONPATH")]), str(Path(__file__).parent)]
    )
    done = subprocess.run(
        [*before, sys.executable, "-c", textwrap.dedent(code)],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": path} | environment,
        capture_output=True,
        text=True,
        timeout=timeout,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done
