"""A uniform wind across the pole of a stereographic grid."""

import numpy as np
import pyproj
import pytest
import xarray as xr
from pictures import from_above, rgb
from typer.testing import CliRunner

import skyslice as ss
from skyslice.cli import app

SPEED, STEP = 20, 4e4


def polar(sign=1, shift=0, names=("x_wind", "y_wind")):
    crs = pyproj.CRS(f"+proj=stere +lat_0={90 * sign} +lon_0=0 +R=6371229")
    axis = (np.arange(-20, 21) + shift) * STEP
    winds = {
        name: (("p", "y", "x"), np.full((2, 41, 41), value), {"units": "m/s", "long_name": words})
        for name, value, words in zip("uv", (SPEED, 0.0), names, strict=True)
    }
    axes = {
        n: (n, axis, {"standard_name": f"projection_{n}_coordinate", "units": "m"}) for n in "xy"
    }
    dataset = xr.Dataset(winds, axes | {"p": ("p", [300, 700], {"units": "hPa"})})
    for name in winds:
        dataset[name].attrs["grid_mapping"] = "crs"
    return dataset.assign(crs=((), 0, crs.to_cf()))


@pytest.mark.parametrize("shift", [0, 0.5])
@pytest.mark.parametrize("sign", [1, -1])
def test_the_wind_is_true_right_up_to_the_pole(sign, shift):
    random = np.random.default_rng(4)
    lon, lat = random.uniform(-180, 180, 300), sign * (90 - np.geomspace(1e-3, 6, 300))
    u, v = ss.open_fields(polar(sign, shift)).wind.sample(lon, lat, 500)
    np.testing.assert_allclose(u + 1j * v, SPEED * np.exp(-1j * sign * np.radians(lon)), atol=0.03)


@pytest.mark.usefixtures("cut_on_either")
def test_the_wind_along_a_path_over_the_pole_is_right_or_missing():
    wind = ss.open_fields(polar()).wind
    values = ss.VerticalSection([(-88, 85), (90, 85)], wind.along_path).values()
    along = values["along_path"].values[0]
    assert np.isfinite(along[values["lat"] < 89]).all()
    np.testing.assert_allclose(along[np.isfinite(along)], SPEED, rtol=0.02)


def test_no_glyph_stands_where_its_wind_would_be_wrong():
    arrows = ss.Arrows(ss.open_fields(polar()).wind, "red", size=6, spacing=12)
    scene = from_above(ss.HorizontalSection(500, arrows=arrows))
    picture = rgb(scene, (500, 500))
    rows, columns = np.nonzero(picture[..., 0] - picture[..., 2] > 60)
    pole, edge = scene.project(scene.position(0, [90, 90 - 2.5 * STEP / 111e3], 500)) @ [1, 1j]
    assert 0.7 < abs(columns + 1j * rows - pole).min() / abs(edge - pole) < 1.5


def test_a_file_that_is_silent_on_its_winds_is_told(tmp_path):
    path = tmp_path / "silent.nc"
    polar(names=("u-component of wind", "v-component of wind")).to_netcdf(path)
    with pytest.raises(ss.UnknownNameError, match="--winds"):
        _ = ss.open_fields(path).wind
    for winds, expected in (("true", (SPEED, 0)), ("grid", (0, -SPEED))):
        found = ss.open_fields(path, winds=winds).wind.sample(90, 85, 500)
        np.testing.assert_allclose(found, expected, atol=0.03)
    saved = str(tmp_path / "scene.json")
    ran = CliRunner().invoke(app, ["render", str(path), "--barbs", "--winds", "grid", "-o", saved])
    assert ran.exit_code == 0, ran.exception
    found = ss.load_scene(saved).layers[0].barbs.wind.sample(90, 85, 500)
    np.testing.assert_allclose(found, (0, -SPEED), atol=0.03)
