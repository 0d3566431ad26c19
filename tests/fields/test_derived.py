import numpy as np
import pytest
import xarray as xr
from synthetic_data import LAT, LON, by_level, hybrid, isobaric

import skyslice as ss

RADIUS, GRAVITY, ROTATION = 6_371_008.8, 9.80665, 7.292115e-5
DEMO = ss.demo_fields(1, levels=60, days=0, region=(-30, 30, 35, 65))


def dataset_of(levels, lon=LON, lat=LAT, **variables):
    units = {"t": "K", "q": "kg/kg", "u": "m/s", "v": "m/s"}
    parts = {
        name: isobaric(v, levels, lon, lat)["t"].assign_attrs(units=units[name])
        for name, v in variables.items()
    }
    return ss.open_fields(xr.Dataset(parts))


def test_thermodynamics_against_textbook_formulas():
    fields = dataset_of((850, 500), t=by_level(285, 255), q=by_level(7e-3, 1e-3))
    vapour = 850 * 7e-3 / (0.622 + 0.378 * 7e-3)
    saturated = 6.112 * np.exp(17.67 * 11.85 / (11.85 + 243.5))
    condensation, ratio = 2840 / (3.5 * np.log(285) - np.log(vapour) - 4.805) + 55, 7 / (1 - 7e-3)
    bolton = 285 * (1000 / 850) ** (0.2854 * (1 - 0.28e-3 * ratio))
    bolton *= np.exp((3.376 / condensation - 0.00254) * ratio * (1 + 0.81e-3 * ratio))
    found = [fields[name].sample(1, 41, 850) for name in ("theta", "relative_humidity", "theta_e")]
    assert found[0] == pytest.approx(285 * (1000 / 850) ** (2 / 7), rel=1e-6)
    assert found[1] == pytest.approx(100 * vapour / saturated, abs=0.2)
    assert found[2] == pytest.approx(bolton, abs=0.1)


def test_a_missing_input_is_named():
    fields = dataset_of((850, 500), t=280.0)
    assert fields.derived == ["potential_temperature"]
    for name, words in (
        ("theta_e", "lacks humidity"),
        ("vorticity", "lacks u and v"),
        ("gh", "lacks geopotential"),
    ):
        with pytest.raises(ss.SkysliceError, match=words):
            fields[name]


def test_vorticity_of_a_tilted_rotation_also_at_the_seam_and_by_the_poles():
    lon, lat = np.arange(0.0, 360, 2), np.arange(-90.0, 91, 2)
    x, y = np.radians(lon), np.radians(lat)[:, None]
    fields = dataset_of(
        (850, 500), lon, lat, u=-40 * np.sin(y) * np.cos(x), v=40 * np.sin(x) + 0 * y
    )
    expected = 2 * 40 / RADIUS * np.cos(y) * np.cos(x)
    found = fields["vorticity"].sample(lon, lat[:, None], 500)
    np.testing.assert_allclose(found[1:-1], expected[1:-1], atol=0.01 * expected.max())


def test_potential_vorticity_of_a_sheared_zonal_flow():
    levels, y = np.array([200.0, 300, 450, 500, 700, 850]), np.radians(LAT)[:, None]
    pressure = by_level(*levels)
    theta, u = 400 - 0.1 * pressure - 100 * y, 0.03 * (1000 - pressure) * np.cos(y)
    fields = dataset_of(levels, t=theta * (pressure / 1000) ** (2 / 7), u=u, v=0.0)
    absolute = 2 * (ROTATION + 0.03 * (1000 - pressure) / RADIUS) * np.sin(y)
    expected = -GRAVITY * (absolute * -1e-3 + -3e-4 * np.cos(y) * -100 / RADIUS)
    np.testing.assert_allclose(fields["pv"].sample(5, LAT[:, None], pressure), expected, rtol=2e-3)


def test_on_model_levels_mountains_make_no_vorticity():
    lon, lat, step = np.arange(5.0, 16), 47.0, 0.1
    fine = ss.demo_fields(step, levels=100, days=0, region=(4, 16, 46, 48))
    u, v = fine.wind
    across = v.sample(lon + step, lat, 600) - v.sample(lon - step, lat, 600)
    north, south = (u.sample(lon, y, 600) * np.cos(np.radians(y)) for y in (lat + step, lat - step))
    expected = (across - north + south) / (2 * np.radians(step) * RADIUS * np.cos(np.radians(lat)))
    np.testing.assert_allclose(fine["vorticity"].sample(lon, lat, 600), expected, atol=1e-6)


def test_height_on_model_levels_is_integrated_from_the_ground():
    dry = (DEMO["q"] * 0).renamed("q", "Specific humidity", "kg/kg")
    fields = ss.Fields([DEMO["t"], dry, DEMO["orog"]], "synthetic")
    places = np.array([-20, 10, 25]), 46, by_level(700, 500, 250)
    expected = DEMO["z"].sample(*places) / GRAVITY
    np.testing.assert_allclose(fields["geopotential_height"].sample(*places), expected, atol=4)


def test_arithmetic():
    a, b = (
        dataset_of(levels, t=by_level(*levels) * k)["t"]
        for levels, k in (((300, 500, 850), 1), ((500, 850), 3))
    )
    results = [b - a, a + 1, 1000 - a, np.float64(2) * a, a / b, -a, a**2, a - b.to("°C")]
    np.testing.assert_allclose(
        [f.sample(1, 41, 500) for f in results],
        [1000, 501, 500, 1000, 1 / 3, -500, 250_000, -1000],
        rtol=1e-6,
    )
    assert ((b - a).units, (b - a).to("°C").sample(1, 41, 500)) == ("K", 1000)
    for wrong, words in (
        ("x", "number"),
        (dataset_of((500,), u=1.0)["u"], "converted"),
    ):
        with pytest.raises(ss.ArgumentError, match=words):
            a + wrong


def test_two_runs_on_model_levels_are_compared_at_equal_pressures(random):
    runs = []
    for _ in range(2):
        dataset, pressures = hybrid(random)
        runs.append(
            ss.open_fields(dataset.assign(t=dataset["t"].copy(data=np.log(pressures))))["t"]
        )
    np.testing.assert_allclose((runs[0] - runs[1]).sample(LON, LAT[:, None], 500), 0, atol=1e-5)


def test_a_pinned_field_keeps_its_time_through_arithmetic():
    t = ss.demo_fields(10, 5)["t"]
    change, later = t - t.sel(t.times[0]), t.sel(t.times[2]).to("°C")
    assert (change.times, later.times) == (t.times, t.times[2:3])
    expected = later.sample(0, 50, 500) + 273.15 - t.sample(0, 50, 500)
    assert change.sel(t.times[2]).sample(0, 50, 500) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(
    ("name", "units", "factor"),
    [
        ("u", "kt", 3600 / 1852),
        ("u", "km/h", 3.6),
        ("z", "dam", 0.1 / GRAVITY),
        ("q", "g/kg", 1000),
        ("pv", "PVU", 1e6),
        ("omega", "hPa/h", 36),
    ],
)
def test_units(name, units, factor):
    assert DEMO[name].to(units).sample(0, 50, 500) == pytest.approx(
        factor * DEMO[name].sample(0, 50, 500), rel=1e-6
    )


def test_wind_is_found_by_its_metadata_and_not_by_its_names():
    dataset = xr.Dataset({name: isobaric(n)["t"] for n, name in enumerate(["u", "A", "B"])})
    dataset["u"].attrs = {"long_name": "uranium", "units": "Bq"}
    dataset["A"].attrs = {"standard_name": "northward_wind", "units": "m/s"}
    dataset["B"].attrs = {"long_name": "Zonal wind", "units": "knots"}
    np.testing.assert_allclose(
        ss.open_fields(dataset).wind.sample(1, 41, 600), (2 * 1852 / 3600, 1)
    )
