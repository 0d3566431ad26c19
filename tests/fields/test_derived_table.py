"""Derived fields and layers, against MetPy and formulas in float64."""

import pickle

import numpy as np
import pytest
import xarray as xr
from metpy import calc
from metpy.units import units
from synthetic_data import LAT, LON, by_level, hybrid, isobaric

import skyslice as ss
from skyslice.fields import derived_table, layer_means
from skyslice.fields.source import Step

RADIUS = 6_371_000


def stored(field):
    return field.read(Step(field.source, 0, 0)).values.astype(np.float64)


def model(levels, lon=LON, lat=LAT, surface=None, **variables):
    spelt = {"t": "K", "theta": "K", "u": "m/s", "v": "m/s", "q": "kg/kg", "gh": "m"}
    dataset = isobaric(0, levels, lon, lat, surface)
    like = dataset["t"]
    dataset = dataset.drop_vars("t")
    for name, values in variables.items():
        dataset[name] = like.dims, np.broadcast_to(values, like.shape), {"units": spelt[name]}
    return dataset


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("under_ground", [0.01, np.nan])
def test_a_columns_water_ends_at_the_ground(order, under_ground):
    q = by_level(under_ground, under_ground, 0.01, 0.01, 0.01)[::order]
    dataset = model((1000, 850, 700, 500, 300)[::order], surface=80_000, q=q, u=3, v=4)
    fields = ss.open_fields(dataset)
    assert fields["precipitable_water"].sample(5, 44) == pytest.approx(50.99, abs=0.005)
    assert fields["ivt"].sample(5, 44) == pytest.approx(5 * 50.986, abs=0.01)
    assert fields["q"].layer_mean(1000, 400).sample(5, 44) == pytest.approx(0.01)
    assert np.isnan(fields["q"].layer_mean(1000, 900).sample(5, 44))
    assert np.isnan(fields["q"].layer_integral(700, 200).sample(5, 44))


def test_a_gap_in_a_layer_is_no_zero():
    q = ss.open_fields(model((850, 700, 500, 300), q=by_level(1, 1, 1, np.nan)))["q"]
    assert np.isnan(q.layer_integral().sample(5, 44))
    assert q.layer_mean(850, 500).sample(5, 44) == 1


def test_layers_on_model_levels_also_in_bands(random, monkeypatch):
    monkeypatch.setattr(layer_means, "_AT_ONCE", 3000)
    dataset, pressures = hybrid(random)
    t = ss.open_fields(dataset)["t"]
    means, integrals = stored(t.layer_mean(850, 400))[0], stored(t.layer_integral(top=400))[0]
    for j, i in np.ndindex(means.shape):
        p, ground = pressures[:, j, i], dataset["ps"].values[j, i] / 100
        for bottom, found in ((min(850, ground), None), (ground, integrals[j, i])):
            nodes = np.r_[400, p[(p > 400) & (p < bottom)], bottom]
            values = np.interp(np.log(nodes), np.log(p), dataset["t"].values[:, j, i])
            total = np.trapezoid(values, nodes)
            if found is None:
                assert means[j, i] == pytest.approx(total / (bottom - 400), rel=1e-5)
            else:
                assert found == pytest.approx(100 * total / 9.80665, rel=1e-5)


@pytest.mark.parametrize("on_heights", [False, True])
def test_shear_is_that_of_the_vector(on_heights):
    angle, heights = np.radians(by_level(260, 270, 280)), (9000, 9500, 10_000)
    wind = {"u": -30 * np.sin(angle), "v": -30 * np.cos(angle)}
    dataset = model((308, 286, 265), theta=by_level(328, 330, 332), gh=by_level(*heights), **wind)
    place = {"pressure": 286}
    if on_heights:
        axis = "level", list(heights), {"units": "m", "standard_name": "altitude"}
        dataset, place = dataset.drop_vars("gh").assign_coords(level=axis), {"height": 9500}
    fields = ss.open_fields(dataset)
    assert fields["wind_shear"].sample(5, 44, **place) == pytest.approx(0.01042, abs=1e-5)
    assert fields["richardson_number"].sample(5, 44, **place) == pytest.approx(1.095, abs=1e-3)
    assert fields["n2"].sample(5, 44, **place) == pytest.approx(9.80665 / 330 * 0.004, rel=1e-4)


def test_stability_needs_no_geopotential():
    fields = ss.open_fields(model((520, 500, 480), t=250))
    assert fields["n2"].sample(5, 44, 500) == pytest.approx(9.80665**2 / 1004.67 / 250, rel=1e-3)


def test_frontogenesis_where_theta_is_uniform(random):
    u, v = random.normal(0, 10, (2, 2, len(LAT), len(LON)))
    found = stored(ss.open_fields(model((850, 500), theta=300, u=u, v=v))["frontogenesis"])
    np.testing.assert_allclose(found, 0, atol=1e-20)


@pytest.mark.parametrize("kind", ["rows", "mesh"])
def test_a_solid_rotation_advects_and_does_not_deform(kind):
    lon, lat = np.arange(0.0, 360, 4), np.arange(-88.0, 89, 4)
    x, y = np.meshgrid(np.radians(lon), np.radians(lat))
    u, v = 30 * np.sin(y) * np.cos(x), -30 * np.sin(x)
    dataset = model((850, 500), lon, lat, u=u, v=v, t=270 + 20 * np.sin(y))
    if kind == "mesh":
        dataset = dataset.stack(cell=("lat", "lon")).reset_index("cell")
    fields = ss.open_fields(dataset)
    places = np.array([0, 88, 200, 356]), np.array([-40, 0, 60, 20])
    x, y = np.radians(places)
    expected = 30 * np.sin(x) * 20 * np.cos(y) / RADIUS
    found = fields["temperature_advection"].sample(*places, 500)
    np.testing.assert_allclose(found, expected, atol=5e-7)
    assert fields["deformation"].sample(*places, 500).max() < 0.01 * 30 / RADIUS


def test_on_model_levels_mountains_make_no_advection_or_deformation(random):
    dataset, pressures = hybrid(random)
    dims = dataset["t"].dims
    dataset["t"] = dims, 200 + pressures / 10, {"units": "K"}
    dataset["u"] = dims, 40 - pressures / 25, {"units": "m/s"}
    dataset["v"] = dims, 0 * pressures, {"units": "m/s"}
    fields = ss.open_fields(dataset)
    assert np.abs(stored(fields["t"].advection(fields.wind))).max() < 1e-7
    curvature = dataset["u"].values * np.tan(np.radians(LAT))[:, None] / RADIUS
    inner = np.s_[:, 1:-1, 1:-1]
    found = stored(fields["deformation"])[inner]
    np.testing.assert_allclose(found, np.abs(curvature)[inner], atol=2e-6)


def test_a_real_analysis_against_metpy(corpus):
    path = corpus / "fields" / "era5_pl_upper_urals_int16.nc"
    fields = ss.open_fields(path)
    with xr.open_dataset(path) as file:
        data = file.isel(time=0).sortby(["level", "latitude"]).astype(float).metpy.quantify()
    data = data.metpy.assign_crs(grid_mapping_name="latitude_longitude", earth_radius=RADIUS)
    t, u, v, p = data["t"], data["u"], data["v"], data["level"]
    z, theta = data["z"] / (9.80665 * units("m/s^2")), calc.potential_temperature(p, t)
    expected = {
        "dewpoint": calc.dewpoint_from_specific_humidity(p, data["q"]),
        "absolute_vorticity": calc.absolute_vorticity(u, v),
        "deformation": calc.total_deformation(u, v),
        "temperature_advection": calc.advection(t, u, v),
        "frontogenesis": calc.frontogenesis(theta, u, v),
        "n2": calc.brunt_vaisala_frequency_squared(z, theta),
    }
    for name, array in expected.items():
        wanted = array.transpose(*t.dims).data.m_as(fields[name].units)
        error = (stored(fields[name]) - wanted)[:, 1:-1, 1:-1]
        assert np.abs(error).max() < 2e-3 * np.abs(wanted).max(), name


@pytest.fixture
def table(monkeypatch):
    monkeypatch.setattr(derived_table, "TABLE", dict(derived_table.TABLE))


def test_a_users_function_is_stored_by_its_name(table, tmp_path):
    inputs = ["pressure", "t", "dewpoint"]
    ss.register_derived("tv", calc.virtual_temperature_from_dewpoint, inputs, "°C")
    fields = ss.demo_fields(10, 10)
    t, q = stored(fields["t"]), stored(fields["q"])
    assert "tv" in fields.derived
    np.testing.assert_allclose(stored(fields["tv"]), t * (1 + 0.608 * q) - 273.15, atol=0.02)
    np.testing.assert_array_equal(
        stored(pickle.loads(pickle.dumps(fields["tv"]))), stored(fields["tv"])
    )
    scene = ss.Scene()
    scene.add(ss.HorizontalSection(500, fill=fields["tv"]))
    scene.save(tmp_path / "scene.json")
    assert ss.load_scene(tmp_path / "scene.json").layers[0].fill.field.units == "°C"
    del derived_table.TABLE["tv"]
    with pytest.raises(ss.SkysliceError, match="tv"):
        ss.load_scene(tmp_path / "scene.json")
    for name, inputs in (("theta", ["t"]), ("a b", ["t"]), ("own", ["own"]), ("own", "t")):
        with pytest.raises(ss.ArgumentError):
            ss.register_derived(name, abs, inputs, "K")


def test_layers_and_zonal_means_on_heights():
    axis = "level", [0, 1000, 3000], {"units": "m", "standard_name": "altitude"}
    dataset = model((900, 800, 700), t=by_level(290, 280, 260)).assign_coords(level=axis)
    dataset["orog"] = ("lat", "lon"), np.full((len(LAT), len(LON)), 500.0), {"units": "m"}
    t = ss.open_fields(dataset)["t"]
    assert t.layer_mean().sample(5, 44) == pytest.approx(272.5)
    assert t.layer_integral(2000, 0).sample(5, 44) == pytest.approx(277.5 * 1500)
    assert t.layer_difference(1000, 2000).sample(5, 44) == pytest.approx(-10)
    assert t.mean("lon").sample(0, 44, height=2000) == pytest.approx(270)


def test_humidity_over_ice_and_thickness():
    fields = ss.open_fields(model((1000, 500), t=253.15, q=1e-3, gh=by_level(100, 5500)))
    vapour = 50_000 * 1e-3 / (0.622 + 0.378e-3)
    assert fields["rh_ice"].sample(5, 44, 500) == pytest.approx(100 * vapour / 103.26, rel=3e-3)
    assert fields["thickness"].sample(5, 44) == 5400
    with pytest.raises(ss.UnknownNameError, match="heights at 850 and 300"):
        fields["thickness_850_300"]
