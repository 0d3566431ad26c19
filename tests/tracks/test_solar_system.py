"""Places and turns of the Sun, the Moon and the planets."""

import erfa
import numpy as np
import pytest

import skyslice as ss
from skyslice.tracks import leap_seconds, named_axes, solar_system
from skyslice.tracks.solar_system import BODIES, EMB, SSB, axes_of, spin_of, state_of
from skyslice.tracks.time_scales import to_utc


def elapsed(*dates, scale="UTC"):
    return leap_seconds.elapsed_seconds(to_utc(scale, np.array(dates, "datetime64[us]")))


def lengths(vectors):
    return np.linalg.norm(vectors, axis=-1)


def under(observer, body, times):
    """Return the longitude and latitude on a body, beneath another."""
    way = state_of(observer, times)[0] - state_of(body, times)[0]
    x, y, z = np.einsum("nij,ni->jn", axes_of(body, times), way)
    return np.degrees(np.arctan2(y, x)), np.degrees(np.arctan2(z, np.hypot(x, y)))


@pytest.mark.parametrize("date", ["1969-07-20T20:17", "2016-12-31T23:59:59", "2026-04-06T23:05"])
def test_knots_follow_the_theories_in_terrestrial_time(date):
    days = (np.datetime64(date) - np.datetime64("2000-01-01T12")) / np.timedelta64(1, "D")
    time, earth = elapsed(date, scale="TT"), erfa.epv00(erfa.DJ00, days)[0]["p"]
    assert lengths(state_of("Moon", time)[0] - erfa.DAU * erfa.moon98(erfa.DJ00, days)["p"]) < 0.1
    assert lengths(state_of("Sun", time)[0] + erfa.DAU * earth) < 1
    mars = erfa.DAU * (erfa.plan94(erfa.DJ00, days, 4)["p"] - earth)
    assert lengths(state_of("Mars", time)[0] - mars) < 1


@pytest.mark.parametrize("name", [*BODIES, SSB, EMB])
def test_velocity_is_the_rate_of_position(name, random):
    times = np.round(random.uniform(0, 2e9, 8))
    rate = (state_of(name, times + 8)[0] - state_of(name, times - 8)[0]) / 16
    assert lengths(rate - state_of(name, times)[1]).max() < 1e-3


@pytest.mark.parametrize("name", BODIES)
def test_spin_is_the_rate_of_the_axes(name, random):
    times = np.round(random.uniform(1e8, 2e9, 8))
    axes, spin = axes_of(name, times), spin_of(name, times)
    assert axes @ axes.mT == pytest.approx(np.broadcast_to(np.eye(3), axes.shape), abs=1e-12)
    assert np.linalg.det(axes) == pytest.approx(1)
    rate = (axes_of(name, times + 2) - axes_of(name, times - 2)) / 4
    assert abs(rate - np.cross(spin[:, :, None], axes, axis=1)).max() < 2e-6 * lengths(spin).max()


def test_a_time_alone_gives_what_it_gives_among_others():
    times = np.array([1.7e9, np.nan, 1.7e9 + 5e4])
    together = state_of("Moon", times)[0]
    assert np.isnan(together[1]).all()
    assert together[2] == pytest.approx(state_of("Moon", times[2:])[0][0], abs=1e-6)
    assert np.isnan(axes_of("Mars", times[1:2])).all()
    assert state_of("Sun", np.empty(0))[0].shape == (0, 3)


def test_the_moon_keeps_cassinis_laws():
    """Its equator leans 1.54° to the ecliptic, which it does not without the periodic terms."""
    times = np.linspace(1e9, 1.6e9, 400)
    ecliptic_pole = named_axes.rotate("ECLIPJ2000", "GCRF", times[:1], np.array([[0, 0, 1.0]]))[0]
    lean = np.degrees(np.arccos(axes_of("Moon", times)[:, :, 2] @ ecliptic_pole))
    assert lean == pytest.approx(1.543, abs=0.06)
    lon, lat = under("Earth", "Moon", times)
    assert 7 < abs(lon).max() < 8.2
    assert 6.5 < abs(lat).max() < 7
    assert abs(lon.mean()) < 0.3


def test_the_moons_libration_is_that_of_meeus_example():
    """Astronomical Algorithms, example 53.a."""
    lon, lat = under("Earth", "Moon", elapsed("1992-04-12", scale="TT"))
    assert (lon[0], lat[0]) == pytest.approx((-1.23, 4.20), abs=0.03)


@pytest.mark.parametrize(
    ("name", "tilt"),
    [("Venus", 177.36), ("Mars", 25.19), ("Jupiter", 3.13), ("Saturn", 26.73), ("Uranus", 97.77)],
)
def test_planets_lean_to_their_orbits(name, tilt):
    time = elapsed("2000-01-01")
    normal = np.cross(*np.subtract(state_of(name, time), state_of("Sun", time)))[0]
    spin = spin_of(name, time)[0]
    angle = np.degrees(np.arccos(normal @ spin / lengths(normal) / lengths(spin)))
    assert angle == pytest.approx(tilt, abs=0.06)


def test_the_sun_stands_over_greenwich_at_noon_in_june():
    lon, lat = under("Sun", "Earth", elapsed("2024-06-13T12:00"))  # the equation of time is zero
    assert (lon[0], lat[0]) == pytest.approx((0, 23.24), abs=0.08)


def horizons(corpus, file):
    tracks = ss.open_tracks(corpus / "tracks" / "horizons" / file)
    times, xyz = leap_seconds.elapsed_seconds(tracks.time), np.stack([tracks[k] for k in "xyz"], 1)
    return times, named_axes.rotate(tracks.frame, "GCRF", times, xyz)


def test_the_moon_agrees_with_horizons(corpus):
    times, true = horizons(corpus, "moon_km_csv.txt")
    assert lengths(state_of("Moon", times)[0] - true).max() < 10e3


def test_the_earth_agrees_with_horizons_but_for_where_the_barycentre_is(corpus):
    """`epv00` was fitted to DE405, and the file is of DE441."""
    times, true = horizons(corpus, "earth_labelled.txt")
    misses = -state_of("SSB", times)[0] - true
    assert lengths(misses).max() < 120e3
    assert lengths(misses - misses.mean(axis=0)).max() < 13.4e3


def test_names():
    usual = solar_system.usual_body_name
    assert [usual(x) for x in ("the Moon", "Mars Barycenter", "ssb")] == ["MOON", "MARS", SSB]
    assert usual("Earth-Moon Barycenter") == usual("EARTH_MOON_BARYCENTRE") == EMB
    assert not solar_system.has_place("Bennu")
    with pytest.raises(ss.SkysliceError, match="Did you mean 'Mars'"):
        state_of("Marz", np.zeros(1))


def test_years_outside_a_theory_are_told(caplog):
    solar_system._warn_once.cache_clear()
    state_of("Moon", elapsed("2020-01-01"))
    assert not caplog.text
    state_of("Moon", elapsed("1910-01-01"))
    assert "less accurate before 1950" in caplog.text
