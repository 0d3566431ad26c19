"""Real files against values that were worked out independently."""

import json

import numpy as np
import pytest

import skyslice as ss
from skyslice.base.geodesy import direction


def by_file(corpus):
    entries = {}
    for entry in json.loads((corpus / "fields/expected.json").read_text()):
        entries.setdefault(entry["file"], []).append(entry)
    return entries


def found_by_sections(field, lon, lat, pressure):
    level = ss.HorizontalSection(pressure, field).values()[field.name]
    places = direction(
        *np.broadcast_arrays(*(level[n].broadcast_like(level) for n in ("lon", "lat")))
    )
    nearest = np.linalg.norm(places - direction(lon, lat), axis=-1)
    wall = ss.VerticalSection([(lon, lat), (lon + 0.01, lat)], field).values().isel(point=0)
    column = np.interp(np.log(pressure), np.log(wall["pressure"]), wall[field.name], np.nan, np.nan)
    found = [level.values.flat[nearest.argmin()]] if nearest.min() < 1e-6 else []
    # The level below may be under ground, and so not in the wall.
    buried = np.isnan(column) and pressure < wall.get("surface_pressure", 0)
    return found + [column] * (not buried), float(abs(wall[field.name]).max())


def test_samples_and_both_sections(corpus):
    entries = by_file(corpus)
    assert len(entries) >= 25
    for name, chosen in entries.items():
        fields = ss.open_fields(corpus / "fields" / name.replace("cds_subset", "cds_subset*"))
        for entry in chosen:
            field = fields[entry["variable"]].sel(entry["time"], entry["member"])
            place = entry["lon"], entry["lat"], entry["pressure_hpa"]
            sampled, (found, size) = field.sample(*place), found_by_sections(field, *place)
            expected = np.nan if entry["value"] is None else entry["value"]
            tolerance = 1e-5 * np.nan_to_num(size)
            np.testing.assert_allclose(sampled, expected, atol=tolerance, rtol=0, err_msg=name)
            np.testing.assert_allclose(
                found, sampled, atol=1e-5 * np.nan_to_num(size), err_msg=name
            )


def test_wrf_winds_are_turned_by_the_files_own_angle(corpus):
    fields = ss.open_fields(corpus / "fields/wrfout_mexico.nc")
    lon, lat = fields["U"].grid.lonlat(np.arange(32.0), np.array(7.0))
    x, y = (fields[name].sample(lon, lat, 500) for name in "UV")
    sine, cosine = (fields[name].sample(lon, lat) for name in ("SINALPHA", "COSALPHA"))
    assert np.abs(sine).max() > 0.03
    expected = x * cosine - y * sine, y * cosine + x * sine
    np.testing.assert_allclose(fields.wind.sample(lon, lat, 500), expected, atol=0.01)


def test_integrated_heights_match_those_of_a_model(corpus):
    fields = ss.open_fields(corpus / "fields/ifs_ml137_europe.grib")
    assert 5400 < fields["geopotential_height"].sample(10, 50, 500) < 5900
    ground = fields.orography.sample(10.5, 46.5)
    lowest = fields["geopotential_height"].at_level(-1).sample(10.5, 46.5)
    assert lowest - ground == pytest.approx(10, abs=1)  # L137's lowest level is at 10 m
