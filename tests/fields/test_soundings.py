"""A sounding's numbers, against MetPy where that is right, and against formulas."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from metpy import calc, constants
from metpy.units import units
from sounding_samples import LEVELS, PLACE, model, sonde, unstable

import skyslice as ss
from skyslice.fields import convection
from skyslice.layers.soundings import observed

GROUND = {"standard_name": "surface_air_pressure", "units": "Pa"}


def values(*columns, parcel="surface", **flat):
    return ss.Sounding(PLACE, model(*columns, **flat), parcel=parcel).values()


def for_metpy(t, q):
    pressure = LEVELS * units.hPa
    return (
        pressure,
        t * units.K,
        calc.dewpoint_from_specific_humidity(pressure, q * units("")).to("K"),
    )


def positive_area(t, q):
    """Sum a finely divided column's buoyancy above the condensation level, where it is positive."""
    pressure, t, dewpoint, path = calc.parcel_profile_with_lcl(*for_metpy(t, q))
    own = calc.virtual_temperature(path, calc.saturation_mixing_ratio(pressure, path))
    excess = (own - calc.virtual_temperature_from_dewpoint(pressure, t, dewpoint)).m
    lcl = calc.lcl(pressure[0], t[0], dewpoint[0])[0].m
    up = np.linspace(-np.log(lcl), -np.log(100), 20_000)
    fine = np.interp(up, -np.log(pressure.m), excess)
    return constants.Rd.m_as("J/kg/K") * np.trapezoid(np.maximum(fine, 0), up)


def test_a_plain_column_has_metpys_numbers():
    t, q = unstable()
    found, (pressure, kelvins, dewpoint) = values(t, q), for_metpy(t, q)
    cape, cin = calc.surface_based_cape_cin(pressure, kelvins, dewpoint)
    assert cape.m > 2000 and cin.m < -5
    assert float(found.cape) == pytest.approx(cape.m, rel=0.01)
    assert float(found.cin) == pytest.approx(cin.m, abs=2)
    assert float(found.lcl) == pytest.approx(calc.lcl(pressure[0], kelvins[0], dewpoint[0])[0].m)
    np.testing.assert_allclose(found.dewpoint[::-1], dewpoint.m, atol=1e-3)
    water = -np.trapezoid(q, 100 * LEVELS) / 9.80665
    assert float(found.precipitable_water) == pytest.approx(water, rel=0.005)


def test_cape_sums_the_positive_areas_round_a_warm_layer():
    t, q = unstable()
    t = t + 40 * ((LEVELS <= 650) & (LEVELS >= 350))
    assert calc.surface_based_cape_cin(*for_metpy(t, q))[0].m < 0
    assert float(values(t, q).cape) == pytest.approx(positive_area(t, q), rel=0.003)


def test_air_with_no_vapour_keeps_its_cape_and_its_temperature():
    t, q = unstable()
    dry, nearly = (np.where(LEVELS <= 400, least, q) for least in (0, 1e-9))
    assert float(values(t, dry).cape) == pytest.approx(positive_area(t, nearly), rel=0.003)
    assert float(values(t, dry).cape) == pytest.approx(float(values(t, nearly).cape), rel=1e-5)
    ax = ss.Sounding(PLACE, model(t, dry)).plot(Figure())
    (curve,) = [line for line in ax.lines if line.get_label() == "Temperature"]
    np.testing.assert_allclose(curve.get_xydata(), np.c_[t - 273.15, LEVELS], atol=1e-4)


def test_a_stable_column_has_no_cape_and_a_short_one_says_so():
    found = values(0 * LEVELS + 280, 0 * LEVELS + 1e-3)
    assert (found.cape, found.cin) == (0, 0) and np.isnan(found.lfc + found.el)
    t, q = unstable()
    short = ss.Sounding(PLACE, model(np.where(LEVELS < 500, np.nan, t), q))
    assert short.diagram(short._moment()).rows[0][1].startswith("≥") and np.isnan(short.values().el)


def test_no_parcel_starts_from_levels_far_above_the_ground():
    t, q = unstable()
    for lowest, flat in ((350, {}), (700, {"sp": (1e5, GROUND)})):
        found = values(np.where(lowest < LEVELS, np.nan, t), q, **flat)
        assert np.isnan([found.cape, found.precipitable_water, found.shear]).all()


def test_other_parcels_are_metpys():
    t, q = unstable()
    t[:2] -= 12, 5  # a cold night
    q[:2] *= 0.6
    columns = for_metpy(t, q)
    lifted = {name: float(values(t, q, parcel=name).cape) for name in ("mixed", "most unstable")}
    assert lifted["most unstable"] == pytest.approx(
        calc.most_unstable_cape_cin(*columns)[0].m, 0.01
    )
    assert lifted["mixed"] == pytest.approx(calc.mixed_layer_cape_cin(*columns)[0].m, 0.02)
    assert np.isnan(values(t, q, parcel=None).cape)


def test_tabulated_adiabats_are_metpys():
    random = np.random.default_rng(3)
    for start, t in zip(random.uniform(55e3, 105e3, 8), random.uniform(235, 300, 8), strict=True):
        pressure = np.geomspace(start, 5000, 20)
        exact = calc.moist_lapse(pressure * units.Pa, t * units.K).m
        np.testing.assert_allclose(convection.moist_adiabat(pressure, start, t), exact, atol=0.01)


def test_nothing_lies_under_ground_and_the_parcel_starts_at_2_m():
    t, q = unstable()
    found = values(
        t, q, sp=(86_000, GROUND), t2m=(26, {"units": "degC"}), d2m=(290, {"units": "K"}),
        u10=(2, {"units": "m s-1"}), v10=(-1, {"units": "m s-1"}),
    )  # fmt: skip
    for name in ("temperature", "dewpoint", "u", "v"):
        assert found[name].notnull().values.tolist() == (LEVELS[::-1] < 860).tolist()
    surface = [float(found[n]) for n in ("temperature_2m", "dewpoint_2m", "u_10m", "v_10m")]
    assert surface == pytest.approx([299.15, 290, 2, -1])
    lcl = calc.lcl(860 * units.hPa, 299.15 * units.K, 290 * units.K)[0].m
    assert float(found.lcl) == pytest.approx(lcl, abs=0.01)


def test_it_samples_as_fields_do_and_follows_the_scene():
    fields = ss.demo_fields(5, 20, region=(-50, 30, 30, 70))
    scene, t = ss.Scene(), fields["t"]
    sounding = scene.add(ss.Sounding((-21.3, 47.7), fields))
    scene.time = t.times[2]
    found = sounding.values()
    assert found.time == t.times[2] and found.sizes == {"level": 20}
    for name, field in (("temperature", t), ("u", fields.wind.u), ("v", fields.wind.v)):
        expected = field.sel(t.times[2]).sample(-21.3, 47.7, found.pressure.values)
        np.testing.assert_allclose(found[name], expected, atol=1e-4)
    sounding.place = (100, 0)
    assert sounding.values().temperature.isnull().all()
    assert "outside" in sounding.diagram(scene.moment).notices[0]


def test_a_sonde_is_its_ascent_or_a_drop():
    rises = sonde([990, 900, 905, 500, 100, 300], tdry=np.array([20.0, 12, 13, -15, -60, -40]))
    state = observed.state_of(rises)
    assert (state.pressure / 100).tolist() == [990, 900, 500, 100]
    assert state.temperature == pytest.approx([293.15, 285.15, 258.15, 213.15])
    three = np.ones(3)
    falls = sonde([200, 500, 1000], t=250 * three, rh=100 * three, wspd=5 * three, wdir=90 * three)
    state = observed.state_of(falls)
    assert (state.pressure / 100).tolist() == [1000, 500, 200]
    assert state.dewpoint == pytest.approx(250 * three, abs=0.1)
    assert state.u == pytest.approx(-5 * three)


def test_bad_input_is_refused_in_words():
    fields = model(*unstable())
    for make, words in (
        (lambda: ss.Sounding(PLACE, fields["t"]), "fields must be a Fields"),
        (lambda: ss.Sounding((50, 100), fields), "latitude"),
        (lambda: ss.Sounding(PLACE, fields, parcel="wet"), "most unstable"),
        (lambda: ss.Sounding(PLACE, fields, sonde([900, 800])), "no temperature"),
        (lambda: ss.Sounding(PLACE, fields, ss.demo_tracks(2)), "one sonde"),
        (lambda: ss.Sounding(PLACE, fields).save("a.jpg"), ".pdf, .svg or .png"),
    ):
        with pytest.raises(ss.ArgumentError, match=words):
            make()
