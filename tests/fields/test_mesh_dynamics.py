"""Derived fields on each kind of mesh. All data are synthetic."""

import numpy as np
import pytest
from analytic import RADIUS, dataset
from height_samples import hybrid_height
from mesh_fields import KINDS, fields_on, mesh_of, rotation
from mesh_samples import centres

import skyslice as ss
from skyslice.fields.grid import Cells, Region, Window
from skyslice.fields.source import Step

GRAVITY, OMEGA = 9.80665, 7.292115e-5
each_mesh = pytest.mark.parametrize("kind", KINDS)


def cosine(lat):
    return np.cos(np.radians(lat))


def volume_of(field, window=None):
    return field.read(Step(field.source, 0, 0), window).values


def sheared(hours, pressure, lat, lon):
    return (1000 - pressure) / 20 * cosine(lat)


def warm_south(hours, pressure, lat, lon):
    """The temperature of a θ that is linear in pressure and in the sine of the latitude."""
    theta = 400 - pressure / 10 - 30 * np.sin(np.radians(lat))
    return theta * (pressure / 1000) ** (2 / 7)


@each_mesh
def test_vorticity_and_divergence_have_their_tan_terms(kind):
    winds = {"u": lambda *at: 40 * cosine(at[2]), "v": lambda *at: 10 * cosine(at[2])}
    fields = fields_on(mesh_of(kind), **winds)
    lon = np.arange(-20.0, 50, 7)
    np.testing.assert_allclose(fields["vorticity"].sample(lon, 45, 500), 8.879e-6, rtol=3e-3)
    np.testing.assert_allclose(fields["divergence"].sample(lon, 45, 500), -2.220e-6, rtol=3e-3)


@each_mesh
def test_a_tilted_rotation_is_right_in_every_cell_poles_and_rims_too(kind):
    fields, (lon, lat) = fields_on(mesh_of(kind), **rotation(70)), centres(mesh_of(kind))
    toward_axis = np.sin(np.radians(lat)) * cosine(70) - cosine(lat) * cosine(lon) * cosine(20)
    most = 2 * 40 / RADIUS
    vorticity, divergence = (volume_of(fields[name])[1, 0] for name in ("vorticity", "divergence"))
    np.testing.assert_allclose(vorticity, most * toward_axis, atol=2e-3 * most)
    np.testing.assert_allclose(divergence, 0, atol=2e-3 * most)


@each_mesh
def test_potential_vorticity(kind):
    fields = fields_on(mesh_of(kind), u=sheared, v=0, t=warm_south)
    lat = centres(mesh_of(kind))[1]
    absolute = 2 * (25 / RADIUS + OMEGA) * np.sin(np.radians(lat))
    tilting = (-cosine(lat) / 2000) * (-30 * cosine(lat) / RADIUS)
    expected = -GRAVITY * (absolute * -1e-3 + tilting)
    np.testing.assert_allclose(volume_of(fields["pv"])[1, 0], expected, atol=2e-9)


@each_mesh
def test_omega_from_w_follows_the_slope_of_the_pressure_surfaces(kind):
    def heights(hours, pressure, lat, lon):
        return 7000 * np.log(1000 / pressure) + 900 * np.sin(np.radians(lat))

    fields = fields_on(mesh_of(kind), u=0, v=10, wz=0.01, t=250, gh=heights)
    density = 50_000 / (287.047 * 250)
    expected = density * GRAVITY * (10 * 900 * cosine(40) / RADIUS - 0.01)
    np.testing.assert_allclose(fields["omega"].sample([0, 40], 40, 500), expected, rtol=1e-3)


def test_a_cell_beside_missing_data_is_fitted_to_the_rest():
    def u(hours, pressure, lat, lon):
        return np.where((np.abs(lon) < 20) & (lat > 30), np.nan, 40 * cosine(lat))

    mesh = mesh_of("cubed")
    fields, lat = fields_on(mesh, u=u, v=0), centres(mesh)[1]
    expected = 80 * np.sin(np.radians(lat)) / RADIUS + 0 * volume_of(fields["u"])[0, 0]
    # Where only two rows of cells are left, the fit is a plane: off by half a cell's change.
    np.testing.assert_allclose(volume_of(fields["vorticity"])[0, 0], expected, atol=2e-7)


@pytest.mark.parametrize("kind", ["healpix", "holed"])
def test_some_cells_and_levels_read_only_their_margin(kind):
    mesh, levels = mesh_of(kind), (200, 300, 400, 500, 700, 850, 1000)
    fields = fields_on(mesh, levels=levels, u=sheared, v=0, t=warm_south)
    pv, window = fields["pv"].to("PVU"), mesh.window(Region(-10, 10, 40, 50))
    assert isinstance(window, Cells)
    part = pv.source.of_levels(3, 5).read(0, 0, window).values
    ((read_levels, read_cells),) = fields["u"].source.reads
    assert read_levels == 4 and window.columns < read_cells < 2.2 * window.columns
    np.testing.assert_allclose(part, window.take(volume_of(pv)[3:5]), rtol=1e-5)


@pytest.mark.parametrize("window", [Window(0, 0, 9, 9), Window(30, 5, 12, 4), Window(3, 2, 35, 15)])
def test_a_window_of_rows_and_columns_has_the_values_of_the_whole(window):
    axes = {"lat": np.arange(-80.0, 81, 10), "lon": np.arange(0.0, 360, 10)}
    divergence = ss.open_fields(dataset((0,), **axes, u=sheared, v=rotation(50)["u"]))["divergence"]
    expected = window.take(volume_of(divergence))
    np.testing.assert_allclose(volume_of(divergence, window), expected, atol=1e-11)


@each_mesh
def test_a_mesh_is_compared_with_rows_and_columns_both_ways(kind):
    axes = {"lat": np.arange(-90.0, 91, 2), "lon": np.arange(0.0, 360, 2)}
    formulas = {**rotation(90), "t": warm_south}
    regular = ss.open_fields(dataset((0,), (300, 500, 700), **axes, **formulas))
    own = fields_on(mesh_of(kind), **formulas)
    for name, bound in (("t", 0.05), ("u", 0.25), ("v", 0.25)):
        assert np.isfinite(volume_of(own[name] - regular[name])).all()
        assert np.abs(volume_of(own[name] - regular[name])).max() < bound
        assert np.nanmax(np.abs(volume_of(regular[name] - own[name]))) < bound
    moved, places = own["t"].on_grid(regular["t"]), (axes["lon"], axes["lat"][:, None], 400)
    np.testing.assert_allclose(moved.sample(*places), own["t"].sample(*places), rtol=1e-6)


def test_data_on_heights_derives_what_needs_no_pressure():
    """The wind changes with height alone, so the slope of the levels must make no divergence."""
    rising = {"units": "m s-1", "standard_name": "upward_air_velocity"}
    fields = ss.open_fields(hybrid_height(w=lambda z: (("z", "lat", "lon"), z / 1e4, rising)))
    assert {"wind_speed", "vorticity", "divergence", "wind_shear"} <= set(fields.derived)
    assert not {"potential_vorticity", "potential_temperature"} & set(fields.derived)
    with pytest.raises(ss.UnknownNameError, match="lacks a 3-D pressure"):
        fields["theta"]
    assert abs(fields["divergence"].sample(8.5, 46.4, height=2000)) < 1e-7  # of 3e-5 on the levels
    np.testing.assert_allclose(fields.wind.sample(8.5, 46.4, height=2000), [20, 0], atol=1e-4)
    np.testing.assert_allclose(fields.wind.omega.sample(8.5, 46.4, height=2000), 0.2, rtol=1e-5)
    with pytest.raises(ss.ArgumentError, match="height is unknown"):
        fields["t"] - ss.open_fields(dataset(t=250))["t"]
