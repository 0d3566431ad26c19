"""Real files against values that were worked out independently."""

import json

import numpy as np
import pytest

import skyslice as ss

FIELD_FILES = """
    ifs_ml137_europe.grib ifs_ml137_europe_cdo.nc ifs_ml_lowest11_alps.grib ifs_hybrid_cf_norway.nc
    ccm_hybrid_no_p0.nc csm_hybrid_a_b_p0.nc era5_pl37_greatlakes.nc era5_pl_upper_urals_int16.nc
    era5_pl_ensemble_brazil.nc ncep2_pl_catarina.nc ifs_pl_storm_joachim_uv.grib
    era5_pl_ensemble_global.grib gfs_global_mixed_levels.grib2 gfs_pl_dateline.grib2
    era5_pl37_global_lonlat_order.nc gfdl_pl_noleap_masked.nc
"""


def entries(folder):
    return json.loads((folder / "expected.json").read_text())


@pytest.mark.parametrize("name", FIELD_FILES.split())
def test_samples_and_both_sections(corpus, name):
    fields = ss.open_fields(corpus / "fields" / name)
    chosen = [entry for entry in entries(corpus / "fields") if entry["file"] == name]
    assert len(chosen) == 6
    for entry in chosen:
        field = fields[entry["variable"]].sel(entry["time"], entry["member"])
        lon, lat, pressure = entry["lon"], entry["lat"], entry["pressure_hpa"]
        level = ss.HorizontalSection(pressure, field).values()[field.name]
        column = int(np.abs((level.lon.values - lon + 180) % 360 - 180).argmin())
        wall = ss.VerticalSection([(lon, lat), (lon + 1, lat)], field).values().isel(point=0)
        found = [
            field.sample(lon, lat, pressure),
            level.isel(lon=column).sel(lat=lat, method="nearest"),
            np.interp(np.log(pressure), np.log(wall["pressure"]), wall[field.name], np.nan, np.nan),
        ]
        if np.isnan(found[2]) and wall["pressure"].min() < pressure < wall.get(
            "surface_pressure", 0
        ):
            del found[2]  # the level below is under ground, and so not in the wall
        expected = np.nan if entry["value"] is None else entry["value"]
        np.testing.assert_allclose(
            found, expected, atol=1e-5 * float(abs(wall[field.name]).max()), rtol=0
        )
