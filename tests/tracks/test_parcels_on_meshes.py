"""Parcels on each kind of mesh, in synthetic winds."""

import numpy as np
import pytest
from analytic import RADIUS, apart, at, dataset, ends
from mesh_fields import HOLE, KINDS, fields_on, from_hole, mesh_of, rotation
from mesh_samples import anywhere, centres
from scipy.spatial.transform import Rotation

import skyslice as ss
from skyslice.base import geodesy


@pytest.mark.parametrize("kind", KINDS[:-1])
def test_a_solid_body_rotation_over_both_poles(kind):
    fields = fields_on(mesh_of(kind), (0, 72), **rotation(90), w=0.05)
    lon, lat = anywhere(150)
    on_cells = [axis[::900] for axis in centres(mesh_of(kind))]
    lon = np.concatenate([lon, on_cells[0], [-90, 90, 0, 0]])
    lat = np.concatenate([lat, on_cells[1], [60, -60, 90, -90]])
    tracks = ss.compute_parcels(fields, lon, lat, 400, hours=72, output_minutes=720)
    turn = Rotation.from_rotvec([-40 * 72 * 3600 / RADIUS, 0, 0])
    expected = geodesy.lonlat_of(turn.apply(geodesy.direction(lon, lat)))
    *found, pressure = ends(tracks)
    assert set(tracks.endings) == {"finished"}
    assert apart(*found, *expected).max() < 15_000  # of 10,400 km
    np.testing.assert_allclose(pressure, 400 + 0.05 * 72 * 36, rtol=1e-6)


@pytest.mark.parametrize("kind", ["cubed", "healpix", "reduced"])
def test_parcels_meet_the_wind_that_sample_gives(kind):
    """White noise would show any other triangle. The reference is RK4 on `sample`."""
    mesh, random = mesh_of(kind), np.random.default_rng(3)
    noise = {name: random.normal(20, 10, mesh.shape) for name in "uv"}
    wind = fields_on(mesh, **noise).wind
    start = np.array([random.uniform(-180, 180, 60), random.uniform(-70, 70, 60)])

    def rate(place):
        u, v = wind.sample(*place, 500)
        return np.degrees([u / np.cos(np.radians(place[1])), v]) / RADIUS

    place, step = start, 600
    for _ in range(12):
        first = rate(place)
        second = rate(place + step / 2 * first)
        third = rate(place + step / 2 * second)
        place = place + step / 6 * (first + 2 * second + 2 * third + rate(place + step * third))
    options = {"hours": 2, "step_minutes": 10, "isobaric": True, "steady": True}
    assert apart(*ends(ss.compute_parcels(wind, *start, 500, **options))[:2], *place).max() < 1


def test_parcels_end_at_a_rim_and_at_a_hole():
    fields = fields_on(mesh_of("holed"), (0, 120), **rotation(0))
    lon, lat = [-20, -20, HOLE[0], 100], [55, 35, HOLE[1], 50]
    tracks = ss.compute_parcels(fields, lon, lat, 500, hours=120, isobaric=True)
    lon, lat, _ = ends(tracks)
    assert set(tracks.endings) == {"left the domain"}
    assert lon[0] < HOLE[0] and abs(from_hole(lon[0], lat[0]) - HOLE[2]) < 1.5
    assert 57 < lon[1] < 60 and np.diff(tracks.offsets)[2:].tolist() == [1, 1]
    sampled = tracks[:2].sample(fields["u"])
    np.testing.assert_allclose(sampled["u"], 40 * np.cos(np.radians(sampled["lat"])), rtol=2e-3)


def test_parcels_end_where_a_moving_nest_has_no_data():
    def u(hours, pressure, lat, lon):
        return np.where(np.abs(lon + hours) <= 20, 30.0, np.nan)

    fields = ss.open_fields(dataset(u=u, v=0, w=0))
    tracks = ss.compute_parcels(fields, [-12, 2, 10, 30], 50, 500, hours=12)
    assert tracks.endings.tolist() == ["finished"] + ["missing data"] * 3
    last = tracks.time[tracks.offsets[1:] - 1]
    assert last[1] == at(6) and last[3] == at(0) and 13.7 < ends(tracks)[0][2] <= 14
