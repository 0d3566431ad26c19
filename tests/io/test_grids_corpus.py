"""Real output on meshes, tiles and moving nests, against values computed independently."""

import json
from collections import defaultdict

import numpy as np
import pytest

import skyslice as ss

DATA_SETS = [
    "icon_pl",
    "icon_lsm",
    "mpas_ps",
    "mpas_mesh",
    "camse",
    "ifs_healpix",
    "geos",
    "fv3",
    "wrf",
    "ifs_octahedral",
    "wafs",
]


@pytest.mark.parametrize("data_set", DATA_SETS)
def test_expected_values(corpus, data_set):
    by_files = defaultdict(list)
    for case in json.loads((corpus / "grids/expected.json").read_text()):
        if case["files"][0].startswith(data_set):
            by_files[tuple(case["files"])].append(case)
    assert by_files
    for files, cases in by_files.items():
        fields = ss.open_fields([corpus / "grids" / name for name in reversed(files)])
        for case in cases:
            place = case["lon"], case["lat"], case["pressure_hpa"]
            field = fields[case["variable"]]
            found = (field.sel(time=case["time"]) if case["time"] else field).sample(*place)
            expected = np.nan if case["value"] is None else case["value"]
            np.testing.assert_allclose(found, expected, atol=case["tolerance"], rtol=0)
