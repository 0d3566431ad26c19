"""Whole processes, on their second run and later."""

import sys
import tempfile

from timing import row, whole_process


def taken(*arguments):
    return whole_process([sys.executable, *arguments], runs=5)[0]


numpy = taken("-c", "import numpy")
row("`import skyslice`", taken("-c", "import skyslice"), "`import numpy`", numpy, times=1 / 1.5)
row("`skyslice --help`", taken("-m", "skyslice", "--help"), "`import numpy`", numpy, times=1 / 4)
with tempfile.TemporaryDirectory() as folder:
    demo = taken("-m", "skyslice", "demo", "-o", f"{folder}/x.png")
row(
    "`skyslice demo -o x.png`",
    demo,
    "`import xarray, wgpu`",
    taken("-c", "import xarray, wgpu"),
    times=1 / 4,
)
