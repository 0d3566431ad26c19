"""Opening a synthetic GRIB file of about 1 GB, beside cfgrib; and how that scales.

Each opening is a fresh process with its imports done and the file in the page cache. cfgrib is
given its index files, as it is by default, but starts without them, as at a first opening.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import eccodes
import numpy as np

TIMED = """
import resource, sys, time, {imports}
before, start = resource.getrusage(0).ru_maxrss, time.perf_counter()
{call}(sys.argv[1])
print(time.perf_counter() - start, (resource.getrusage(0).ru_maxrss - before) / 1024)
"""
OURS = {
    "imports": "skyslice.io.fields.grib, skyslice.io.fields.opening",
    "call": "skyslice.open_fields",
}
PEER = {"imports": "cfgrib, xarray", "call": "cfgrib.open_datasets"}


def write(path, steps):
    """Four variables on 137 levels of a 1° global grid, for each step."""
    handle = eccodes.codes_grib_new_from_samples("regular_ll_pl_grib2")
    eta = np.linspace(0, 1, 138)
    keys = {
        "Ni": 360,
        "Nj": 181,
        "latitudeOfFirstGridPointInDegrees": 90,
        "latitudeOfLastGridPointInDegrees": -90,
        "longitudeOfLastGridPointInDegrees": 359,
        "iDirectionIncrementInDegrees": 1,
        "jDirectionIncrementInDegrees": 1,
        "typeOfLevel": "hybrid",
        "bitsPerValue": 11,
        "PVPresent": 1,
    }
    eccodes.codes_set_key_vals(handle, keys)
    eccodes.codes_set_array(handle, "pv", np.append(40_000 * eta * (1 - eta), eta**2))
    eccodes.codes_set_values(handle, np.random.default_rng(0).uniform(11.4, 11.5, 360 * 181))
    with path.open("wb") as file:
        for step in range(steps):
            for name in ("lnsp", "t", "u", "v", "q"):
                eccodes.codes_set_key_vals(handle, {"step": step, "shortName": name})
                for level in range(1, 2 if name == "lnsp" else 138):
                    eccodes.codes_set(handle, "level", level)
                    eccodes.codes_write(handle, file)


def measure(opener, path):
    output = subprocess.check_output(
        [sys.executable, "-Wignore", "-c", TIMED.format(**opener), path]
    )
    return map(float, output.split())


def main():
    print("| File | skyslice | Its memory | cfgrib | Ratio |\n| --- | --- | --- | --- | --- |")
    for steps in (2, 20):
        with tempfile.TemporaryDirectory() as folder:
            write(path := Path(folder) / "forecast.grib", steps)
            (ours, memory), (theirs, _) = (measure(opener, path) for opener in (OURS, PEER))
            size = f"{path.stat().st_size / 1e9:.2f} GB, {549 * steps:,} messages"
            print(
                f"| {size} | {ours:.2f} s | {memory:.0f} MB | {theirs:.1f} s | "
                f"{theirs / ours:.1f}× |"
            )


if __name__ == "__main__":
    main()
