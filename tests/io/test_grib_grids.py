"""Grids against ecCodes' own coordinates of each point."""

import eccodes
import numpy as np
import pyproj
import pytest
from internals import caption_of
from synthetic_data import grib_message

import skyslice as ss
from skyslice.base.geodesy import direction

FIRST = {"latitudeOfFirstGridPointInDegrees": 40.0, "longitudeOfFirstGridPointInDegrees": 250.0}
SIZE = {"Nx": 9, "Ny": 7, "DxInMetres": 90_000, "DyInMetres": 90_000, "jScansPositively": 1}
CONE = {"LoVInDegrees": 265.0, "Latin1InDegrees": 30.0, "Latin2InDegrees": 60.0}
POLE = {"latitudeOfSouthernPoleInDegrees": -40.0, "longitudeOfSouthernPoleInDegrees": 10.0}


def message(
    sample, keys, count, name="t", formula=lambda lon, lat: lat + 30 * np.sin(np.radians(lon))
):
    """Return a message, and the places and values of its points."""
    handle = eccodes.codes_grib_new_from_samples(sample)
    for key, value in (
        keys | {"typeOfLevel": "isobaricInhPa", "level": 500, "shortName": name, "bitsPerValue": 24}
    ).items():
        eccodes.codes_set(handle, key, value)
    if count:
        eccodes.codes_set_values(handle, np.arange(float(count)))
    lon, lat = (eccodes.codes_get_array(handle, key) for key in ("longitudes", "latitudes"))
    eccodes.codes_set_values(handle, values := formula(lon, lat))
    data = eccodes.codes_get_message(handle)
    eccodes.codes_release(handle)
    return data, lon, lat, values


def opened(tmp_path, *messages):
    (tmp_path / "data").write_bytes(b"".join(messages))
    return ss.open_fields(tmp_path / "data")


LAMBERT = {"gridType": "lambert", **FIRST, **SIZE, **CONE}


@pytest.mark.parametrize(
    ("sample", "keys", "count"),
    [
        ("regular_ll_pl_grib1", LAMBERT, 63),
        ("regular_ll_pl_grib2", LAMBERT | {"LaDInDegrees": 30.0}, 63),
        ("polar_stereographic_pl_grib1", FIRST | SIZE, 63),
        ("polar_stereographic_pl_grib2", FIRST | SIZE | {"LaDInDegrees": 70.0}, 63),
        ("rotated_ll_pl_grib1", POLE, 0),
        ("rotated_ll_pl_grib2", POLE, 0),
    ],
)
def test_projected_grids(tmp_path, sample, keys, count):
    data, lon, lat, values = message(sample, keys, count)
    np.testing.assert_allclose(opened(tmp_path, data)["t"].sample(lon, lat, 500), values, atol=2e-3)


@pytest.mark.parametrize("edition", [1, 2])
def test_an_octahedral_grid(tmp_path, edition):
    counts = np.r_[20 + 4 * np.arange(32), 144 - 4 * np.arange(32)]
    latitudes = np.degrees(np.arcsin(np.polynomial.legendre.leggauss(64)[0]))[::-1]
    lon, lat = (
        np.concatenate([np.arange(n) * 360 / n for n in counts]),
        np.repeat(latitudes, counts),
    )
    values = direction(lon, lat) @ [30, 20, 10]
    handle = eccodes.codes_grib_new_from_samples(f"reduced_gg_pl_32_grib{edition}")
    eccodes.codes_set_array(handle, "pl", counts)
    keys = {
        "longitudeOfLastGridPointInDegrees": 357.5,
        "level": 500,
        "shortName": "t",
        "bitsPerValue": 24,
    }
    eccodes.codes_set_key_vals(handle, keys)
    eccodes.codes_set_values(handle, values)
    t = opened(tmp_path, eccodes.codes_get_message(handle))["t"]
    np.testing.assert_allclose(t.sample(lon, lat, 500), values, atol=1e-4)
    assert t.sample(359, 0, 500) == pytest.approx(direction(359, 0) @ [30, 20, 10], abs=0.05)


def test_a_projection_of_the_ellipsoid(tmp_path):
    handle = eccodes.codes_grib_new_from_samples("regular_ll_pl_grib2")
    eccodes.codes_set_key_vals(handle, LAMBERT | {"shapeOfTheEarth": 5, "level": 500})
    eccodes.codes_set_values(handle, np.arange(63.0))
    cone = pyproj.Proj(proj="lcc", lat_1=30, lat_2=60, lon_0=265, ellps="WGS84")
    corner = cone(*np.add(cone(250, 40), (8 * 90_000, 6 * 90_000)), inverse=True)
    assert opened(tmp_path, eccodes.codes_get_message(handle))["t"].sample(
        *corner, 500
    ) == pytest.approx(62, abs=1e-3)


@pytest.mark.parametrize("along_grid", [0, 1])
def test_wind_on_a_lambert_grid_is_true_and_its_components_are_the_files(tmp_path, along_grid):
    keys = LAMBERT | {"LaDInDegrees": 30.0, "uvRelativeToGrid": along_grid}
    (u, lon, lat, _), (v, *_) = (
        message("regular_ll_pl_grib2", keys, 63, name, lambda lon, lat, s=speed: 0 * lon + s)
        for name, speed in (("u", 10.0), ("v", 0.0))
    )
    fields = opened(tmp_path, u, v)
    first, second = np.radians([30, 60])
    cone = np.log(np.cos(first) / np.cos(second)) / np.log(
        np.tan(np.pi / 4 + second / 2) / np.tan(np.pi / 4 + first / 2)
    )
    angle = along_grid * cone * np.radians(lon - 265)
    np.testing.assert_allclose(fields["u"].sample(lon, lat, 500), 10)
    expected = 10 * np.cos(angle), -10 * np.sin(angle)
    np.testing.assert_allclose(fields.wind.sample(lon, lat, 500), expected, atol=2e-3)


def test_every_variable_is_a_field_or_has_a_reason(tmp_path):
    flat = np.zeros((3, 4))
    fields = opened(
        tmp_path,
        grib_message(flat + 1, typeOfLevel="surface"),
        grib_message(flat + 2, typeOfLevel="tropopause"),
        *(grib_message(flat + level, level=level) for level in (500, 850)),
        *(grib_message(flat + z, typeOfLevel="heightAboveSea", level=z) for z in (1829, 2743)),
        grib_message(flat, typeOfLevel="generalVerticalLayer", level=3, shortName="q"),
    )
    found = {name: float(field.sample(1, 41, 500)) for name, field in fields.items()}
    assert found == {
        "t": 500,
        "t_surface": 1,
        "t_tropopause": 2,
        "t_heightAboveSea1829": 1829,
        "t_heightAboveSea2743": 2743,
    }
    assert "3-D pressure" in fields.unusable["q"]


def test_model_levels_with_a_pressure_field(tmp_path):
    slope, messages = np.tile(np.arange(4.0), (3, 1)), []
    for level, pascals in ((1, 30_000), (2, 50_000), (3, 90_000)):
        keys = {"typeOfLevel": "generalVerticalLayer", "level": level}
        messages += [grib_message(pascals + 1000 * slope, **keys, shortName="pres")]
        messages += [grib_message(np.log(pascals + 1000 * slope), **keys)] * (level > 1)
    t = opened(tmp_path, *messages[::-1])["t"]
    np.testing.assert_allclose(
        t.sample([0, 3, 3], 41, [510, 700, 510]), np.log([51_000, 70_000, np.nan]), rtol=1e-6
    )


def test_the_run_can_be_chosen_and_is_named(tmp_path):
    flat = np.zeros((3, 4))
    t = opened(
        tmp_path,
        grib_message(flat + 1, level=500),
        grib_message(flat + 2, level=500, dataTime=0, step=6),
    )["t"]
    earlier = t.sel(run="2020-01-02T00:00")
    assert [float(each.sample(1, 41, 500)) for each in (t, earlier, t - earlier)] == [1, 2, -1]
    for field, words in ((t, "run 2020-01-02 06:00 UTC +0 h"), (earlier, "00:00 UTC +6 h")):
        scene = ss.Scene()
        scene.add(ss.HorizontalSection(500, field))
        assert words in caption_of(scene).lines[0]
    with pytest.raises(ss.ArgumentError, match="Its runs"):
        t.sel(run="2020-01-01")


def test_totals_over_two_periods_are_kept_apart(tmp_path):
    keys = {"productDefinitionTemplateNumber": 8, "typeOfLevel": "surface", "shortName": "tp"}
    messages = [grib_message(np.zeros((3, 4)) + n, **keys, stepRange=f"{n}-12") for n in (0, 6)]
    fields = opened(tmp_path, *messages)
    assert sorted(float(field.sample(1, 41)) for field in fields.values()) == [0, 6]
