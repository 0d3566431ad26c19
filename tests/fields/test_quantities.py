"""Pint quantities as arguments, and the one table of coordinates' units."""

import numpy as np
import pytest
from metpy.units import units as pint
from synthetic_data import by_level, isobaric, plane

import skyslice as ss
from skyslice.base import units


@pytest.fixture(scope="module")
def t():
    return ss.open_fields(isobaric(by_level(280, 250)))["t"]


@pytest.mark.parametrize(
    "pressure", [700 * pint.hPa, 70_000 * pint.Pa, [0.7 * pint.bar], np.array([70.0]) * pint.kPa]
)
def test_a_place_may_be_given_in_any_units(t, pressure):
    expected = 280 - 30 * np.log(850 / 700) / np.log(850 / 500)
    found = t.sample(np.radians(5) * pint.radian, 44 * pint.degree, pressure)
    np.testing.assert_allclose(found, expected)


def test_layers_routes_and_tracks_convert_quantities(t):
    assert ss.HorizontalSection(50_000 * pint.Pa, t).pressure == pytest.approx(500)
    assert ss.VerticalSection([(1, 41), (5, 45)], t, spacing=20 * pint.km).spacing == 20_000
    assert ss.Map(top=20 * pint.kPa).top == 200
    assert ss.TrailPart(2 * pint.hour).duration == 7200
    route = ss.Route([(0, 0), (1, 1)], 3048 * pint.m, departure="2024-01-01", speed=360 * pint.knot)
    assert (route.speed, *route.flight_levels) == pytest.approx((185.2, 100, 100))
    tracks = ss.Tracks.from_arrays(lon=0, lat=0, height=[1, 2] * pint.km, w=3 * pint("cm/s"))
    assert (tracks["height"].tolist(), tracks.units_of("w")) == ([1000, 2000], "cm s-1")


def test_parcels_convert_quantities():
    fields = ss.demo_fields(10, 8)
    plain = ss.compute_parcels(fields, 0, 50, 500, hours=6, output_minutes=120)
    given = {"hours": 0.25 * pint.day, "output_minutes": 2 * pint.hour}
    converted = ss.compute_parcels(fields, 0, 50, 500e2 * pint.Pa, **given)
    np.testing.assert_allclose(converted["lon"], plain["lon"])


def test_levels_given_as_quantities_bring_their_units(t):
    fill = ss.Fill(t, levels=pint.Quantity([-10, 0], "degC"))
    assert (fill.levels, fill.display.shown(273.15)) == ((-10, 0), 0)
    in_kelvin = ss.Fill(t, levels=pint.Quantity([-10, 0], "degC"), units="K")
    assert in_kelvin.levels == pytest.approx((263.15, 273.15))
    assert ss.Contours(t, interval=9 * pint.delta_degF, units="K").interval == pytest.approx(5)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: ss.HorizontalSection(3 * pint.km, plane(1)), "pressure is in hPa"),
        (lambda: ss.Contours(plane(1), width=2 * pint.mm), "plain numbers"),
        (lambda: ss.ColorScale([0, 1] * pint.K), "plain numbers"),
    ],
)
def test_a_quantity_of_the_wrong_kind_is_refused(make, words):
    with pytest.raises(ss.ArgumentError, match=words):
        make()


@pytest.mark.parametrize(
    ("size_in", "base", "spellings"),
    [
        (units.metres_in, "m", "m km ft metres kilometer au"),
        (units.pascals_in, "Pa", "Pa hPa kPa mbar millibars bar atm torr mmHg inHg centibar"),
        (units.seconds_in, "s", "ns us ms s min hr hours day"),
    ],
)
def test_the_table_agrees_with_pint(size_in, base, spellings):
    for spelt in spellings.split():
        assert size_in(spelt) == pytest.approx(pint.Quantity(1, spelt).m_as(base), rel=1e-6)
        assert size_in(f"100 {spelt.upper()}") == pytest.approx(100 * size_in(spelt))


@pytest.mark.parametrize("spelt", ["m s-1", "m s-2", "m/s", "m2", "K", "", "0 m", "1.2.3 m"])
def test_other_units_are_no_length(spelt):
    assert units.metres_in(spelt) is None
