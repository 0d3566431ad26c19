"""Sections along flights, routes, and parcels that grow."""

import numpy as np
import pytest
import xarray as xr
from analytic import RADIUS, apart, at, dataset, plane
from internals import caption_of

import skyslice as ss


@pytest.fixture
def fields():
    return ss.open_fields(
        dataset(t=plane, u=lambda h, p, y, x: 10 + 0 * h, v=lambda h, p, y, x: 2.0 * h, w=0)
    )


def flight(hours, **more):
    return ss.Tracks.from_arrays(
        at(hours), lon=[-30, 0, 0, 20], lat=[30, 50, 50, 60], pressure=300, **more
    )


@pytest.mark.parametrize("hours", [[1, 5, 5, 11], [11, 7, 7, 0], [-3, 5, 6, 15], [6, 6, 6, 6]])
@pytest.mark.usefixtures("cut_on_either")
def test_each_column_is_for_the_time_when_it_is_passed(fields, hours):
    scene = ss.Scene(time="2030-01-01")
    values = scene.add(
        ss.VerticalSection(flight(hours), fields["t"], fields.wind.along_path)
    ).values()
    passed = (values.time - at(0)) / np.timedelta64(1, "h")
    assert passed[[0, -1]].values == pytest.approx([hours[0], hours[-1]])
    expected = plane(passed, values.pressure, values.lat, values.lon).where(abs(passed - 6) <= 6)
    assert values.t.values == pytest.approx(
        expected.transpose(*values.t.dims).values, abs=2e-4, nan_ok=True
    )
    assert (values.along_path.isnull() == values.t.isnull()).all()
    assert ("outside the forecast" in caption_of(scene).lines[0]) == (hours[0] < 0)
    assert (
        scene.draw((300, 200)).sections_sampled <= 1
        and scene.draw((300, 200)).sections_sampled == 0
    )


def test_a_curtain_wholly_outside_is_missing_and_can_be_frozen(fields):
    scene = ss.Scene(time=at(6))
    wall = scene.add(ss.VerticalSection(flight([20, 21, 22, 23]), fields["t"]))
    assert wall.values().t.isnull().all() and "all of it outside" in caption_of(scene).lines[0]
    scene.draw((300, 200))
    for wall.frozen, hours in ((True, 6), (at(4.5), 4.5)):
        values = wall.values()
        assert np.allclose(
            values.t, plane(hours, values.pressure, values.lat, values.lon), atol=2e-4
        )


def test_a_dense_track_is_thinned(fields):
    share = np.linspace(0, 1, 40_000)
    track = ss.Tracks.from_arrays(
        at(10 * share), lon=30 * share, lat=40 + np.sin(20 * share), height=9000
    )
    values = ss.VerticalSection(track, fields["t"]).values()
    assert values.sizes["point"] <= 8192 and values.lon[-1] == pytest.approx(30)


def test_a_measurement_has_the_fills_colours(fields):
    track = ss.Tracks.from_arrays(
        at([0, 12]), lon=[-30, 30], lat=45, pressure=300, measured=[-3.15, -3.15]
    )
    track = ss.Tracks(track.offsets, track.variables, track.time, {"measured": "degC"})
    scene, scale = (
        ss.Scene(annotations=False),
        ss.ColorScale([200, 265, 275, 330], ["blue", "lime", "red"]),
    )
    wall = scene.add(ss.VerticalSection(track, ss.Fill(fields["t"], scale), measurement="measured"))
    scene.face(wall)
    picture = scene.snapshot((500, 300))
    x, y = scene.project(scene.position(wall.columns.lon[20], wall.columns.lat[20], 300)).astype(
        int
    )
    assert picture[y, x, :3].tolist() == [0, 255, 0] and picture[y - 12, x, :3].tolist() == [
        0,
        0,
        255,
    ]


def test_a_route_gives_legs_a_curtain_and_a_plan(fields, tmp_path):
    route = ss.Route(
        [(0, 30), (0, 48), (0, 48), (0, 39)],
        [200, 300, 340, 340],
        departure=at(1),
        speed=200,
        names=["A", "B", "", "C<"],
    )
    seconds = np.radians([18, 0, 9]) * RADIUS / 200
    legs = route.legs(fields.wind)
    assert legs.minutes.values == pytest.approx(seconds / 60, abs=1e-6)
    middles = 1 + (np.cumsum(seconds) - seconds / 2) / 3600
    assert legs.tail_wind_kt.values == pytest.approx(
        2 * middles * [1, np.nan, -1] * 3600 / 1852, rel=1e-4, nan_ok=True
    )
    values = ss.VerticalSection(route, fields["v"]).values()
    assert values.v[0].values == pytest.approx(
        2 * (1 + values.distance.values / 200 / 3600), abs=1e-4
    )
    ss.save_tracks(route, tmp_path / "plan.ftml")
    assert ss.Route(ss.open_tracks(tmp_path / "plan.ftml"), departure=at(1), speed=200) == route
    assert apart(0, 39, route.track["lon"][-1], route.track["lat"][-1]) < 1e-3


def test_a_saved_route_departs_with_the_next_forecast(tmp_path):
    for name, shift in (("today", 0), ("tomorrow", 24)):
        dataset(np.array([0, 6, 12]) + shift, t=plane).to_netcdf(tmp_path / name)
    scene = ss.Scene()
    route = ss.Route([(0, 30), (10, 48)], 300, departure=at(2), speed=200)
    today = scene.add(ss.VerticalSection(route, ss.open_fields(tmp_path / "today")["t"])).values()
    scene.save(tmp_path / "plan.json")
    with pytest.warns(UserWarning, match="does not cover the flight"):
        tomorrow = ss.load_scene(tmp_path / "plan.json", tmp_path / "tomorrow").layers[0].values()
    assert tomorrow.t.values == pytest.approx(today.t.values + 0.8 * 24, abs=2e-4)


def test_parcels_grow_in_a_scene_and_their_crossings_are_marked(fields):
    scene = ss.Scene(annotations=False)
    wall = scene.add(ss.VerticalSection([(2, 30), (2, 60)], contours=fields["t"]))
    layer = scene.add(ss.Parcels(fields, 0, [35, 45], 500, hours=12))
    layer.crossings = True
    scene.draw((300, 200), wait=False)
    picture = scene.snapshot((500, 400))
    expected = ss.compute_parcels(fields, 0, [35, 45], 500, hours=12)
    assert layer.tracks.to_xarray().equals(expected.to_xarray())
    found = wall.crossings(expected)
    for x, y in scene.project(scene.position(found["lon"], found["lat"], 500)).astype(int):
        assert (
            picture[y, x, :3].min() > 240 and picture[y - 4 : y + 5, x, :3].max(axis=1).min() < 120
        )
    assert len(found) == 2


@pytest.mark.parametrize("kind", ["level", "wall", "curtain"])
def test_values_are_valid_cf(kind, tmp_path):
    import netCDF4

    fields = ss.demo_fields(5, 10)
    route = ss.Route([(0, 30), (10, 48)], 300, departure=fields["t"].times[1], speed=200)
    section = (
        ss.HorizontalSection(500, fields["t"])
        if kind == "level"
        else ss.VerticalSection(route, fields["t"], frozen=kind == "wall")
    )
    values = section.values()
    values.to_netcdf(tmp_path / "out.nc")
    with netCDF4.Dataset(tmp_path / "out.nc") as file:
        assert file.Conventions.startswith("CF-") and file["t"].standard_name == "air_temperature"
        assert {"lon", "lat", "time", "pressure"} <= {
            *file["t"].coordinates.split(),
            *file["t"].dimensions,
        }
        for name, variable in file.variables.items():
            assert variable.units and {"long_name", "standard_name"} & set(variable.ncattrs())
            assert name not in file.dimensions or "_FillValue" not in variable.ncattrs()
    with xr.open_dataset(tmp_path / "out.nc") as again:
        xr.testing.assert_allclose(again.drop_vars("time"), values.drop_vars("time"))
