"""Routes flown through synthetic winds, against closed forms and an independent integration."""

import datetime
import pickle
from dataclasses import replace

import numpy as np
import pytest
import xarray as xr
from metpy.units import units
from scipy.integrate import solve_ivp

import skyslice as ss

START = np.datetime64("2024-01-15T00:00")
DEGREE = 6_371_008.8 * np.pi / 180
KNOT = 1852 / 3600
EAST = [(0, 0), (10, 0)]


def forecast(u=0.0, v=0.0, t=None, ground=None, levels=(100, 200, 300, 500, 700, 850, 1000)):
    """Each quantity is a number, or a function of (hours, hPa, lat, lon)."""
    axes = (
        np.arange(0, 13, 3.0),
        np.array(levels, float),
        np.arange(-20, 21.0),
        np.arange(-20, 41.0),
    )
    mesh, dims = np.meshgrid(*axes, indexing="ij"), ("time", "level", "lat", "lon")

    def of(given, name, unit):
        values = np.broadcast_to(given(*mesh) if callable(given) else given, mesh[0].shape)
        return xr.Variable(dims, values.astype("f4"), {"standard_name": name, "units": unit})

    data = {"u": of(u, "eastward_wind", "m s-1"), "v": of(v, "northward_wind", "m s-1")}
    if t is not None:
        data["t"] = of(t, "air_temperature", "K")
    if ground is not None:
        data["sp"] = of(ground, "surface_air_pressure", "hPa").isel(level=0)
    coords = {
        "time": START + axes[0].astype("timedelta64[h]"),
        "level": ("level", axes[1], {"units": "hPa"}),
        "lat": ("lat", axes[2], {"units": "degrees_north"}),
        "lon": ("lon", axes[3], {"units": "degrees_east"}),
    }
    return ss.open_fields(xr.Dataset(data, coords))


def route(waypoints=EAST, levels=340, **options):
    return ss.Route(waypoints, levels, **{"departure": START, **options})


def seconds(times):
    return (times - START) / np.timedelta64(1, "s")


def test_the_wind_triangle():
    leg = route(airspeed=230, wind=forecast(-30, 40).wind).legs().iloc[0]
    over_ground = np.sqrt(230**2 - 40**2) - 30
    assert round(leg.heading, 1) == 100.0 and round(leg.ground_speed_kt * KNOT, 1) == 196.5
    assert leg.minutes * 60 == pytest.approx(10 * DEGREE / over_ground, rel=1e-9)
    assert (leg.true_track, leg.wind_kt * KNOT) == pytest.approx((90, 50))
    assert leg.wind_from == pytest.approx(180 - np.degrees(np.arctan(3 / 4)))


def test_winds_that_change_in_time_or_space_give_the_closed_forms():
    rising = route([(0, 0), (30, 0)], airspeed=200, wind=forecast(lambda h, *_: 5 * h).wind)
    taken = max(np.roots([5 / 3600 / 2, 200, -30 * DEGREE]))
    assert seconds(rising.arrival) == pytest.approx(taken, abs=0.01)
    sheared = route(airspeed=200, wind=forecast(lambda h, p, lat, lon: -8 * lon).wind)
    assert seconds(sheared.arrival) == pytest.approx(DEGREE / 8 * np.log(200 / 120), abs=0.05)


def test_a_climb_through_the_demo_forecast_agrees_with_an_independent_integration():
    fields = ss.demo_fields(5, 20)
    start = fields["u"].times[0] + np.timedelta64(5, "h")
    flown = route(
        [(-30, 35), (-30, 60)], [100, 390], airspeed=150, wind=fields.wind, climb_rate=4,
        departure=start,
    )  # fmt: skip

    def northward(time, lat):
        height = min(3048 + 4 * time, 390 * 30.48)
        pressure = ss.base.standard_atmosphere.pressure_at(height)
        at = start + np.timedelta64(round(time * 1e6), "us")
        u, v = fields.wind.sample(-30, lat, pressure, time=at)
        return (np.sqrt(150**2 - u**2) + v) / DEGREE

    taken = (flown.arrival - start) / np.timedelta64(1, "s")
    reached = solve_ivp(northward, (0, taken), [35], "RK23", rtol=1e-6).y[0, -1]
    assert abs(reached - 60) * DEGREE < 300  # m, or two seconds of five hours


def test_speeds_by_leg_holds_and_a_spiral_take_their_time():
    flown = route(
        [(0, 0), (5, 0), (5, 0), (10, 0)], [100, 100, 300, 300], airspeed=[100, 150, 200],
        wind=forecast(20).wind, climb_rate=8, holds=[2, 10, 0, 3],
    )  # fmt: skip
    taken = np.array([5 * DEGREE / 120, 200 * 30.48 / 8, 5 * DEGREE / 220])
    assert flown.legs()["minutes"].tolist() == pytest.approx(taken / 60)
    assert seconds(flown.plan.time[1:]) == pytest.approx(np.cumsum(taken + np.array([120, 600, 0])))
    assert seconds(flown.arrival) == pytest.approx(taken.sum() + 900) and not flown.warnings
    passed = seconds(flown.track.time)
    assert (np.diff(passed) > 0).all() and passed[-1] == seconds(flown.arrival)
    assert np.ptp(passed[np.isclose(flown.track["lon"], 5)]) == pytest.approx(600 + taken[1])


def test_it_climbs_at_once_and_descends_late():
    track = route([(0, 0), (5, 0), (10, 0)], [0, 300, 0], airspeed=200, climb_rate=10).track
    passed, whole = seconds(track.time), 10 * DEGREE / 200
    expected = np.minimum(np.minimum(passed, whole - passed) * 10, 9144)
    assert track["height"] == pytest.approx(expected, abs=0.01)
    assert np.interp(914.4, passed, track["height"]) == pytest.approx(9144, abs=0.01)


@pytest.mark.filterwarnings("ignore:The .* does not fit")
@pytest.mark.parametrize("seed", range(12))
def test_any_route_runs_forward_within_its_rate(seed):
    random = np.random.default_rng(seed)
    points = np.repeat(random.uniform(-3, 3, (4, 2)), random.integers(1, 3, 4), axis=0)
    levels, count = random.choice([50, 200, 400], len(points)), len(points)
    holds = random.choice([0, 0, 7.5], count)
    flown = route(
        points, levels, airspeed=random.uniform(80, 250, count - 1), climb_rate=3, holds=holds,
        wind=forecast(lambda h, p, *_: h + p / 50, 10).wind, drops="7min",
    )  # fmt: skip
    track, steps = flown.track, np.diff(seconds(flown.track.time))
    assert (steps >= 0).all() and (np.diff(track["distance"]) >= -1e-6).all()
    assert (np.abs(np.diff(track["height"])) <= 3 * steps + 1e-3).all()
    passed, dropped = seconds(track.time), flown.drop_points
    for name in ("height", "distance"):
        assert dropped[name] == pytest.approx(np.interp(seconds(dropped.time), passed, track[name]))
    at_waypoints = np.interp(seconds(flown.plan.time), passed, track["height"])
    assert at_waypoints == pytest.approx(levels * 30.48, abs=0.01)


def test_a_mach_number_takes_the_forecasts_temperature_or_the_standard_one():
    for options, kelvin in [
        ({"wind": forecast(t=240).wind}, 240),
        ({"temperature": forecast(t=200)["t"].to("°C")}, 200),
        ({"wind": forecast().wind}, 288.15 - 0.0065 * 340 * 30.48),
        ({}, 288.15 - 0.0065 * 340 * 30.48),
    ]:
        speed = route(mach=0.8, **options).legs()["ground_speed_kt"][0] * KNOT
        assert speed == pytest.approx(0.8 * np.sqrt(1.4 * 287.053 * kelvin), rel=1e-5)


@pytest.mark.parametrize("u, v", [(-60, 0), (30, 55)])
def test_a_wind_that_cannot_be_beaten_is_an_error(u, v):
    wind = forecast(u, v).wind
    flown = route([(0, 0), (1, 0), (5, 0)], airspeed=[200, 50], wind=wind, names=["X", "Y", "Z"])
    with pytest.raises(ss.ArgumentError, match=r"cannot beat the wind on leg 2 \(Y to Z\)"):
        flown.legs()


def test_a_climb_that_does_not_fit_is_said_and_finished_in_a_spiral():
    flown = route([(0, 0), (0.2, 0)], [100, 400], airspeed=200, climb_rate=5)
    with pytest.warns(UserWarning, match=r"climb from FL100 to FL400 does not fit leg 1 \(A to B"):
        assert flown.legs()["minutes"][0] == pytest.approx(300 * 30.48 / 5 / 60)


def test_a_leg_under_ground_is_said_but_a_take_off_is_not():
    wind = forecast(10, ground=lambda h, p, lat, lon: np.where(abs(lon - 5) < 2, 700, 940)).wind
    options = {"airspeed": 100, "wind": wind, "climb_rate": 8}
    assert not route([(0, 0), (5, 0), (10, 0)], [0, 200, 0], **options).warnings
    (warning,) = route([(0, 0), (2, 0), (10, 0)], [0, 60, 60], **options).warnings
    assert "Leg 2 (B to C) goes under the model's ground, which reaches FL099" in warning


@pytest.mark.parametrize(
    "options, what",
    [
        ({"waypoints": [(30, 0), (35, 0), (50, 0)]}, "domain on leg 2 "),
        ({"levels": [340, 340, 700]}, "levels on leg 2 "),
        ({"departure": START + np.timedelta64(11, "h")}, "times .* on leg 2 "),
    ],
)
def test_leaving_the_forecast_is_said_and_gives_no_wind(options, what):
    given = {"waypoints": [(0, 0), (5, 0), (15, 0)], **options}
    with pytest.warns(UserWarning, match=f"leaves the forecast's {what}.*still air"):
        legs = route(airspeed=200, wind=forecast(20).wind, **given).legs()
    assert legs["wind_kt"].isna().tolist() == legs["heading"].isna().tolist() == [False, True]


def test_quantities_durations_and_pickles():
    flown = route(
        airspeed=450 * units.knot, climb_rate=1500 * units("ft/min"), drops=50 * units.km,
        holds=[0.5 * units.hour, datetime.timedelta(seconds=90)], wind=ss.demo_fields(5, 10).wind,
    )  # fmt: skip
    assert (flown.airspeed, flown.climb_rate) == pytest.approx((450 * KNOT, 7.62))
    assert (flown.holds, flown.drops) == ((30, 1.5), "50 km")
    assert flown.drop_points["distance"] == pytest.approx(50e3 * np.arange(1, 23))
    assert pickle.loads(pickle.dumps(flown)).arrival == flown.arrival


@pytest.mark.parametrize(
    "options, words",
    [
        ({"speed": 200}, "only one"),
        ({"airspeed": None}, "needs one of"),
        ({"airspeed": [200, 200]}, "each of the 1 legs"),
        ({"airspeed": [np.nan]}, "finite"),
        ({"holds": [5]}, "each of the 2 waypoints"),
        ({"holds": [0, -1]}, "from 0"),
        ({"climb_rate": 0}, "climb_rate"),
        ({"drops": 10}, "with its unit"),
        ({"wind": "west"}, "fields.wind"),
    ],
)
def test_bad_plans_are_refused(options, words):
    with pytest.raises(ss.ArgumentError, match=words):
        replace(route(airspeed=200), **options)


def test_a_take_off_over_levels_that_are_missing_under_ground():
    wind = forecast(lambda h, p, *_: np.where(p > 900, np.nan, 20)).wind
    flown = route(levels=[0, 300], airspeed=200, wind=wind, climb_rate=8)
    assert seconds(flown.arrival) == pytest.approx(10 * DEGREE / 220) and not flown.warnings


def test_a_member_or_the_mean_of_an_ensemble():
    members = [forecast(u)["u"].to_xarray().expand_dims(number=[k]) for k, u in enumerate((10, 30))]
    u = ss.open_fields(xr.concat(members, "number").to_dataset(name="u"))["u"]
    winds = ss.Wind(u, 0 * u), ss.Wind(u, 0 * u).sel(member=1), ss.Wind(u.mean(), (0 * u).mean())
    taken = [seconds(route(airspeed=200, wind=wind).arrival) for wind in winds]
    assert taken == pytest.approx(10 * DEGREE / np.array([210, 230, 220]))


def test_a_flight_over_the_pole_of_a_projected_grid():
    x = np.arange(-1050e3, 1100e3, 100e3)
    lon = np.degrees(np.arctan2(x[:, None], x))
    lat = 90 - np.hypot(x[:, None], x) / DEGREE
    east, north = -30 * np.sin(np.radians(lon)), -30 * np.cos(np.radians(lon))  # toward 0°E
    parts = {"u": (east, "eastward_wind"), "v": (north, "northward_wind")}
    data = xr.Dataset(
        {
            name: (("level", "y", "x"), [values] * 2, {"standard_name": standard, "units": "m s-1"})
            for name, (values, standard) in parts.items()
        },
        {
            "level": ("level", [200, 300], {"units": "hPa"}),
            "lon": (("y", "x"), lon, {"units": "degrees_east"}),
            "lat": (("y", "x"), lat, {"units": "degrees_north"}),
        },
    )
    flown = route([(180, 85), (0, 85)], airspeed=200, wind=ss.open_fields(data).wind)
    assert seconds(flown.arrival) == pytest.approx(10 * DEGREE / 230, rel=1e-5)


def test_a_spiral_alone_is_a_route_but_no_curtain():
    fields = forecast(20)
    flown = route([(5, 5), (5, 5)], [300, 100], airspeed=150, wind=fields.wind, climb_rate=8)
    assert seconds(flown.track.time[-1]) == pytest.approx(200 * 30.48 / 8)
    assert flown.legs()["minutes"][0] == pytest.approx(12.7) and not flown.warnings
    with pytest.raises(ss.ArgumentError, match="stays in one place"):
        ss.VerticalSection(flown, fields["u"])


def test_a_forecast_too_large_to_read_whole_gives_the_same_times(monkeypatch):
    def flown():
        wind = forecast(lambda h, p, lat, lon: h + lon + p / 50, 10).wind
        return route(levels=[0, 300], airspeed=200, wind=wind, climb_rate=4).arrival

    whole = flown()
    monkeypatch.setattr("skyslice.fields.field.LARGE", 40_000)
    assert flown() == whole
