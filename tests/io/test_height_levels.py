"""Files whose levels are heights, isentropes or surfaces of PV."""

import json

import numpy as np
import pytest
import xarray as xr
from grib_samples import message, written
from height_samples import (
    HILL,
    LAT,
    LON,
    MAP,
    PLACES,
    columns,
    half_levels,
    hill_at,
    hybrid_height,
    isentropic,
    on_heights,
    orography,
    pressure_of,
    temperature_at,
)

import skyslice as ss

METRES = {"units": "m"}


def altitudes():
    z = np.array([0.0, 1.5, 3, 6])
    return on_heights(columns(1000 * z), coords={"z": ("z", z, {"units": "km"})}, orog=orography())


def above_ground():
    z = np.array([10.0, 500, 2000, 6000])
    axis = "z", z, METRES | {"standard_name": "height"}
    return on_heights(columns(z) + HILL, coords={"z": axis}, orog=orography())


def gal_chen():
    s = np.array([20.0, 500, 2000, 5500])
    axis = "z", s, METRES | {"formula_terms": "s: z height: ZTOP orog: ZS"}
    heights = columns(s) * (6000 - HILL) / 6000 + HILL
    return on_heights(
        heights, coords={"z": axis}, ZS=(MAP, HILL, METRES), ZTOP=((), 6000.0, METRES)
    )


def sleve():
    a, large = np.array([0.004, 0.1, 0.4, 1]), 0 * HILL + 500
    b1, b2 = 1 - a, (1 - a) ** 3
    terms = "a: z b1: b1 b2: b2 ztop: top zsurf1: large zsurf2: small"
    axis = "z", a, {"standard_name": "atmosphere_sleve_coordinate", "formula_terms": terms}
    return on_heights(
        columns(6000 * a) + columns(b1) * large + columns(b2) * (HILL - large),
        coords={"z": axis},
        b1=("z", b1), b2=("z", b2), top=((), 6.0, {"units": "km"}),
        large=(MAP, large, METRES), small=(MAP, HILL - large, METRES),
    )  # fmt: skip


def cosmo():
    vcoord = "level1", [6000.0, 3000, 1500, 600, 200, 60, 0], {"ivctype": 2, "vcflat": 6000.0}
    return on_heights(half_levels()[1], "level", vcoord=vcoord, HSURF=orography())


def icon():
    halves, layers = half_levels()
    return on_heights(layers, "height", z_ifc=(("height_2", *MAP), halves, METRES))


def icon_layers():
    layers = half_levels()[1]
    return on_heights(layers, "height", z_mc=(("height_3", *MAP), layers, METRES))


def mpas():
    """Its levels run upward, along the last dimension."""
    halves, layers = (each[::-1] for each in half_levels())
    zgrid = ("nVertLevelsP1", *MAP), halves, {"units": "m MSL"}
    return on_heights(layers, "nVertLevels", zgrid=zgrid).transpose(*MAP, ...)


@pytest.mark.parametrize(
    "make",
    [altitudes, above_ground, hybrid_height, gal_chen, sleve, cosmo, icon, icon_layers, mpas],
)
def test_a_field_on_heights_is_sampled_by_height_and_has_no_pressure(make):
    t, random = ss.open_fields(make())["t"], np.random.default_rng(1)
    lon, lat = random.uniform(8, 9, 200), random.uniform(46, 46.8, 200)
    height = random.uniform(hill_at(lon, lat) + 40, 4400)

    assert t.sample(lon, lat, height=height) == pytest.approx(temperature_at(height), abs=1e-3)
    assert np.isnan(t.sample(lon, lat, height=hill_at(lon, lat) - 1)).all()
    assert np.isnan(t.sample(8.5, 46.4, height=8000))
    with pytest.raises(ss.SkysliceError, match="pressure is unknown"):
        t.sample(8.5, 46.4, 700)
    with pytest.raises(ss.SkysliceError, match="height="):
        t.sample(8.5, 46.4)


def test_heights_above_ground_start_from_the_ground():
    z = np.array([100.0, 500, 1000, 2000])
    axis = "z", z, METRES | {"long_name": "height above ground"}
    data = xr.Dataset({"n": (("z", *MAP), columns(z))}, PLACES | {"z": axis})
    n = ss.open_fields(data.assign(orog=orography(0 * HILL + 1500)))["n"]
    assert n.sample(8.5, 46.4, height=[2000, 1000]) == pytest.approx([500, np.nan], nan_ok=True)

    groundless = ss.open_fields(data)["n"]
    assert groundless.at_level(-2).sample(8.5, 46.4) == 500
    with pytest.raises(ss.SkysliceError, match="how high the ground is"):
        groundless.sample(8.5, 46.4, height=2000)


def test_each_variable_keeps_its_own_half_or_full_levels(tmp_path):
    """The heights are in a file of their own, where ICON gives another axis the same name."""
    weather = {
        "w": (("height_2", *MAP), columns([0, 1, 2, 0]), {"units": "m s-1"}),
        "temp": (("height", *MAP), columns([270, 276, 280]), {"units": "K"}),
        "soil": (("tile", *MAP), columns([1, 2])),
    }
    fixed = {"z_ifc": (("height", *MAP), columns([3000, 2000, 1400, 1000]), METRES)}
    for name, variables in (("weather", weather), ("fixed", fixed)):
        xr.Dataset(variables, PLACES).to_netcdf(tmp_path / f"{name}.nc")
    fields = ss.open_fields([tmp_path / "weather.nc", tmp_path / "fixed.nc"])

    assert fields["temp"].sample(8.5, 46.4, height=2100) == pytest.approx(273)
    assert fields["w"].sample(8.5, 46.4, height=2100) == pytest.approx(0.9)
    assert "soil" in fields.unusable


def test_a_model_with_both_is_sampled_by_either():
    t = ss.open_fields(hybrid_height(p=pressure_of))["t"]
    assert t.sample(8.5, 46.4, height=2000) == pytest.approx(temperature_at(2000), abs=2e-3)
    assert t.sample(8.5, 46.4, 1000 * np.exp(-2000 / 8000)) == pytest.approx(278, abs=2e-3)


def test_half_levels_keep_their_own_heights_beside_a_pressure():
    variables = {
        "w": (("height_2", *MAP), columns([0, 1, 2, 0]), {"units": "m s-1"}),
        "z_ifc": (("height_2", *MAP), columns([3000, 2000, 1400, 1000]), METRES),
        "temp": (("height", *MAP), columns([270, 276, 280]), {"units": "K"}),
        "pres": (("height", *MAP), columns([75e3, 83e3, 88e3]), {"units": "Pa"}),
    }
    fields = ss.open_fields(xr.Dataset(variables, PLACES))
    assert fields["temp"].sample(8.5, 46.4, height=2100) == pytest.approx(273, abs=1e-3)
    assert fields["w"].sample(8.5, 46.4, height=2100) == pytest.approx(0.9)
    assert fields["w"].sample(8.5, 46.4, 830) == pytest.approx(1.5)


def test_fields_on_pressures_keep_their_names_beside_deeper_ones_on_heights(tmp_path):
    hybrid_height().to_netcdf(tmp_path / "a.nc")
    levels = {"plev": ("plev", [850.0, 500], {"units": "hPa"})}
    on_heights(columns([1500, 5500]), "plev", levels).to_netcdf(tmp_path / "b.nc")
    fields = ss.open_fields(tmp_path / "*.nc")
    assert fields["t"].sample(8.5, 46.4, 500) == pytest.approx(257)
    assert fields.wind.u.sample(8.5, 46.4, 500) == pytest.approx(55)
    assert fields["t_z"].sample(8.5, 46.4, height=2000) == pytest.approx(278)


def test_tracks_are_sampled_by_their_altitude():
    fields = ss.open_fields(hybrid_height())
    places = {"lon": [8.2, 8.7], "lat": [46.1, 46.6]}
    flight = ss.Tracks.from_arrays(**places, height=[1500, 2500]).sample(fields["t"])
    assert flight["t"] == pytest.approx([281, 275], abs=1e-3)
    with pytest.raises(ss.SkysliceError, match="no pressure"):
        ss.Tracks.from_arrays(**places, pressure=[800, 700]).sample(fields["t"])


@pytest.mark.parametrize("with_pressure", [False, True])
def test_an_isentrope_is_taken_as_it_is_stored(with_pressure):
    fields = ss.open_fields(isentropic(with_pressure))
    pv = fields["pv"].to("PVU")
    assert pv.at_level("320K").sample(8.5, 46.5) == pytest.approx(3)
    assert fields.wind.speed.at_level("350 K").sample(8.5, 46.5) == pytest.approx(15)
    with pytest.raises(ss.SkysliceError, match="stored at 300, 320, 350 K"):
        pv.at_level("330K")
    if with_pressure:
        assert pv.sample(8.5, 46, 400) == pytest.approx(2)
        assert fields["theta"].sample(8.5, 46, 400) == pytest.approx(320)


def test_surfaces_of_pv_serve_both_hemispheres():
    north = np.broadcast_to(LAT[:, None] > 46.35, HILL.shape)
    values = [np.where(north, np.nan, 340), np.where(north, 320, np.nan)]
    axis = "pv", [-2e-6, 2e-6], {"units": "K m2 kg-1 s-1"}
    data = xr.Dataset({"pt": (("pv", *MAP), values, {"units": "K"})}, PLACES | {"pv": axis})
    theta = ss.open_fields(data)["pt"].at_level("2PVU")
    assert theta.sample(LON[2], [46.1, 46.7]).tolist() == [340, 320]


def test_icons_grib_is_placed_by_hhl(tmp_path):
    hhl = {"typeOfLevel": "generalVertical", "parameterCategory": 3, "parameterNumber": 6}
    halves = [message(z, **hhl, level=k + 1) for k, z in enumerate([3000, 2000, 1400, 1000])]
    later = {"typeOfLevel": "generalVerticalLayer", "forecastTime": 6}
    layers = [message(t, **later, level=k + 1) for k, t in enumerate([270, 276, 280])]
    written(tmp_path / "icon.grib2", *halves, *layers)
    t = ss.open_fields(tmp_path / "icon.grib2")["t"]
    assert t.sample(*t.grid.lonlat(np.array(1.0), np.array(1.0)), height=2100) == pytest.approx(273)


def test_gribs_maps_at_heights_keep_their_names_beside_a_column(tmp_path):
    levels = [message(z, typeOfLevel="heightAboveGround", level=z) for z in (100, 500, 1000, 2000)]
    ground = message(1500, flat=True, parameterCategory=3, parameterNumber=5)
    isentropes = [message(k, typeOfLevel="theta", level=k, parameterNumber=2) for k in (320, 330)]
    written(tmp_path / "low.grib2", *levels, ground, *isentropes)
    fields = ss.open_fields(tmp_path / "low.grib2")
    t, column = fields["t"], fields["t_heightAboveGround"]
    place = t.grid.lonlat(np.array(1.0), np.array(1.0))
    assert t.sample(*place) == 100 and len(column.levels) == 4
    assert t.sample(*place, height=2250) == column.sample(*place, height=2250) == 750
    assert fields["pt"].at_level("330K").sample(*place) == 330


@pytest.mark.parametrize("name", ["um_hybrid_height", "cpol_radar", "flexpart"])
def test_real_files_give_their_expected_values(name, corpus):
    cases = json.loads((corpus / "grids" / "expected.json").read_text())
    cases = [case for case in cases if case["files"][0].startswith(name)]
    fields = ss.open_fields(corpus / "grids" / cases[0]["files"][0])
    for case in cases:
        field = fields[case["variable"]].sel(time=case["time"])
        found = field.sample(case["lon"], case["lat"], height=case["height_m"])
        wanted = np.nan if case["value"] is None else case["value"]
        assert found == pytest.approx(wanted, abs=case["tolerance"], nan_ok=True)
