"""Release 0.1.0, as a peer in the same run."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

NAME, COMMIT, VARIABLE = "0.1.0", "8546563", "SKYSLICE_BENCH_RELEASE"


@contextmanager
def release_environment():
    """Give the environment in which `import skyslice` is the release.

    It is the unpacked copy that SKYSLICE_BENCH_RELEASE names, or else comes from git's history.
    """
    with tempfile.TemporaryDirectory() as folder:
        source = Path(os.environ.get(VARIABLE) or unpack(Path(folder))).resolve() / "src"
        if not (source / "skyslice").is_dir():
            sys.exit(f"{VARIABLE} must name a folder that holds src/skyslice.")
        paths = filter(None, [str(source), os.environ.get("PYTHONPATH")])
        yield os.environ | {"PYTHONPATH": os.pathsep.join(paths)}


def unpack(folder):
    archive = folder / "release.zip"
    command = ["git", "archive", "--output", archive, COMMIT, "src"]
    if not shutil.which("git") or subprocess.run(command, cwd=Path(__file__).parents[1]).returncode:
        sys.exit(f"Git cannot give release {NAME}. Name an unpacked copy in {VARIABLE}.")
    shutil.unpack_archive(archive, folder)
    return folder
