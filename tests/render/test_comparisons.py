"""Ensembles, other grids and tracks on surfaces and meshes. All data are synthetic."""

import numpy as np
import pytest
import xarray as xr
from analytic import at, dataset
from internals import graphics_of
from mesh_fields import HOLE, fields_on, mesh_of, rotation

import skyslice as ss
from skyslice.scene.composition import composition_of

LEVELS = 200, 300, 500, 700, 850, 1000


def heights(hours, pressure, lat, lon, member=0):
    return (7000 + 300 * member + 20 * hours) * np.log(1000 / pressure) + 0 * lat


def log_pressure(hours, pressure, lat, lon, member=0):
    return 100 * np.log(pressure) + 0 * lat


def pressure_at(height, hours=0, member=0):
    return 1000 * np.exp(-height / (7000 + 300 * np.asarray(member) + 20 * hours))


@pytest.fixture(params=["rows", "holed"])
def ensemble(request):
    if request.param == "holed":
        return fields_on(mesh_of("holed"), (0, 6), LEVELS, (0, 1, 2), gh=heights, t=log_pressure)
    members = [
        dataset((0, 6), gh=lambda *at, k=k: heights(*at, k), t=log_pressure) for k in range(3)
    ]
    return ss.open_fields(xr.concat(members, xr.DataArray(range(3), dims="number", name="number")))


def drawn_values(scene, section):
    """Return what the GPU sampled of each field."""
    scene.snapshot((160, 120))
    graphics = graphics_of(scene).layers[section]
    return [graphics.samples_of(each).read().values for each in graphics.depiction.needs]


def test_each_member_is_cut_on_its_own_surface(ensemble):
    t, gh = ensemble["t"], ensemble["gh"]
    scene = ss.Scene()
    lines = [t.spread(), gh.pressure.maximum(), *ss.spaghetti(t, [620])[1:2]]
    section = scene.add(ss.HorizontalSection(on=(gh, 5000), fill=t.mean(), contours=lines))
    for hours, height in ((0, 5000), (6, 5000), (6, 3000)):
        scene.time, section.on = at(hours), (gh, height)
        pressures = pressure_at(height, hours, range(3))
        each = 100 * np.log(pressures)
        expected = each.mean(), each.std(ddof=1), pressures.max(), each[1]
        exact, drawn = section.values(), drawn_values(scene, section)
        for field, values, number in zip(section.fields, drawn, expected, strict=False):
            np.testing.assert_allclose(exact[field.name], number, rtol=1e-4)
            np.testing.assert_allclose(values, number, rtol=1e-4)


def test_members_share_a_pinned_surface_and_have_their_own_heights(ensemble):
    t, gh = ensemble["t"], ensemble["gh"]
    for surface in (gh.sel(member=1), gh.mean()):
        values = ss.HorizontalSection(on=(surface, 5000), fill=t.minimum()).values()
        np.testing.assert_allclose(values["t_minimum"], 100 * np.log(pressure_at(5000, 0, 1)), 1e-5)
    expected = np.std(100 * np.log(pressure_at(4996.08, 0, range(3))), ddof=1)  # geopotential
    values = ss.HorizontalSection(height=5000, fill=t.spread()).values()
    np.testing.assert_allclose(values["t_spread"], expected, rtol=1e-3)
    np.testing.assert_allclose(t.spread().sample(0, 40, height=5000), expected, rtol=1e-3)


def test_statistics_on_levels_and_walls(ensemble):
    gh, scene = ensemble["gh"], ss.Scene()
    strands = ss.spaghetti(gh, [5000])
    level = scene.add(ss.HorizontalSection(500, gh.spread(), strands, region=(-10, 10, 35, 50)))
    wall = scene.add(ss.VerticalSection([(-20, 35), (30, 40)], gh.spread(), strands))
    np.testing.assert_allclose(level.values()["gh_spread"], 300 * np.log(2), rtol=1e-4)
    np.testing.assert_allclose(drawn_values(scene, level)[0], 300 * np.log(2), rtol=1e-4)
    values = wall.values()
    expected = 300 * np.log(1000 / values["pressure"])
    np.testing.assert_allclose(values["gh_spread"], expected, atol=0.01)
    np.testing.assert_allclose(drawn_values(scene, wall)[0], expected, atol=0.01)


def test_fields_of_another_grid_are_brought_onto_a_surface(tmp_path):
    gh = ss.open_fields(dataset((0,), gh=heights))["gh"]
    other = fields_on(mesh_of("cubed"), levels=LEVELS, t=log_pressure, **rotation(0))
    scene = ss.Scene()
    section = scene.add(ss.HorizontalSection(on=(gh, 5000), fill=other["t"], barbs=other.wind))
    values, expected = section.values(), 100 * np.log(pressure_at(5000))
    np.testing.assert_allclose(values["t"], expected, rtol=1e-5)
    np.testing.assert_allclose(drawn_values(scene, section)[0], expected, rtol=1e-5)
    np.testing.assert_allclose(values["u"][:, 0], 40 * np.cos(np.radians(values["lat"])), atol=0.05)
    scene.save(tmp_path / "surface.pdf")
    section.pressure = 500
    assert section.fields[0].grid is other["t"].grid


def rising(lon, lat):
    pressure = np.geomspace(950, 250, 9)
    places = np.broadcast_arrays(np.array(lon)[:, None], np.array(lat)[:, None], pressure)
    return ss.Tracks.from_arrays(**dict(zip(("lon", "lat", "pressure"), places, strict=True)))


def test_crossings_follow_a_surface_and_end_with_a_mesh():
    fields = fields_on(mesh_of("holed"), (0, 6), LEVELS, gh=heights)
    tracks, scene = rising([-10.0, HOLE[0]], [40.0, HOLE[1]]), ss.Scene()
    section = scene.add(ss.HorizontalSection(500, fields["gh"], opacity=0.1))
    layer = scene.add(ss.Trajectories(tracks, color="red", crossings=True))
    for place, hours, pressure in (
        ({"pressure": 500}, 0, 500),
        ({"on": (fields["gh"], 3000)}, 0, pressure_at(3000)),
        ({}, 6, pressure_at(3000, 6)),
        ({"height": 7000}, 6, pressure_at(6992.3, 6)),
    ):
        for name, value in place.items():
            setattr(section, name, value)
        scene.time = at(hours)
        np.testing.assert_allclose(section.crossings(tracks)["pressure"], [pressure], rtol=1e-4)
        dots = composition_of(scene).depictions()[layer].primitives[-1].chain
        np.testing.assert_allclose(dots[:], [scene.position(-10, 40, pressure)], rtol=1e-4)


def test_a_curtain_of_a_mesh_has_each_column_at_its_own_time():
    gh = fields_on(mesh_of("holed"), (0, 6), LEVELS, gh=heights)["gh"]
    route, scene = ss.Route([(-15, 55), (50, 50)], 300, departure=at(0.5), speed=250), ss.Scene()
    curtain = scene.add(ss.VerticalSection(route, gh))
    values = curtain.values().transpose("level", "point")
    hours = 0.5 + values["distance"].values / 250 / 3600
    expected = heights(hours, values["pressure"].values, 0, 0) + 0 * values["gh"].values
    assert 0.1 < np.isnan(expected).mean() < 0.4  # in the hole
    np.testing.assert_allclose(values["gh"], expected, atol=0.1)
    np.testing.assert_allclose(drawn_values(scene, curtain)[0], expected, atol=0.1)
