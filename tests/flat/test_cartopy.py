"""Maps of synthetic data on cartopy's axes. cartopy itself says where each place belongs."""

import numpy as np
import pytest
from analytic import dataset
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.quiver import Barbs

import skyslice as ss

crs = pytest.importorskip("cartopy.crs")

SCALE = ss.ColorScale(range(150, 215, 10), "turbo")
PROJECTIONS = {
    "plain": crs.PlateCarree(),
    "pacific": crs.PlateCarree(180),
    "polar": crs.NorthPolarStereo(),
    "lambert": crs.LambertConformal(170, 45),
    "rotated": crs.RotatedPole(10, 40),
}


@pytest.fixture(scope="module")
def fields():
    """Across the date line. The value is the longitude."""
    lon = np.arange(150.0, 211, 2)
    return ss.open_fields(dataset(lon=lon, t=lambda h, p, y, x: x, u=10, v=10))


def axes_in(projection):
    return FigureCanvasAgg(Figure((12, 5))).figure.add_subplot(projection=projection)


def scene_of(level):
    scene = ss.Scene(ss.Map(basemap=False))
    scene.add(level)
    return scene


def places_of(ax, points):
    lon, lat, _ = crs.Geodetic().transform_points(ax.projection, *np.transpose(points)).T
    return lon % 360, lat


@pytest.mark.parametrize("name", PROJECTIONS)
def test_fill_contours_and_tracks_lie_where_cartopy_puts_their_places(fields, name):
    ax, t = axes_in(PROJECTIONS[name]), fields["t"]
    level = ss.HorizontalSection(500, ss.Fill(t, SCALE), ss.Contours(t, [160, 200]))
    scene = scene_of(level)
    scene.add(ss.Trajectories(ss.Tracks.from_arrays(lon=[172, -172], lat=60)))
    level.plot(ax).figure.canvas.draw()
    picture = np.asarray(ax.figure.canvas.buffer_rgba())
    for lon, lat in ((155, 30), (175, 45), (185, 45), (205, 50)):
        place = ax.projection.transform_point((lon + 180) % 360 - 180, lat, crs.Geodetic())
        column, row = ax.transData.transform(place).astype(int)
        assert picture[len(picture) - 1 - row, column].tolist() == SCALE.color_of(lon).tolist()
    for lon, path in zip((160, 200), ax.collections[1].get_paths(), strict=True):
        assert places_of(ax, path.vertices)[0] == pytest.approx(lon, abs=0.05)
    line = ax.lines[-1].get_xydata()
    assert places_of(ax, line[[0, -1]])[0] == pytest.approx([172, 188])
    assert np.nanmax(np.abs(np.diff(line[:, 0]))) < 0.1 * np.ptp(ax.get_xlim())  # no streak


@pytest.mark.parametrize("name", ["polar", "lambert", "rotated"])
def test_barbs_and_streamlines_have_the_true_direction(fields, name):
    ax = axes_in(PROJECTIONS[name])
    streams = ss.Streambarbs(fields.wind, feathers=False)
    level = ss.HorizontalSection(500, barbs=fields.wind, streambarbs=streams)
    scene_of(level)
    (barbs,) = (each for each in level.plot(ax).collections if isinstance(each, Barbs))
    places = np.stack([barbs.x, barbs.y], axis=1)
    lon, lat = places_of(ax, places)
    north = ax.projection.transform_points(crs.Geodetic(), lon, lat + 1e-3)[:, :2] - places
    bearing = np.angle((north @ [1, 1j]) / (barbs.u + 1j * barbs.v), deg=True)
    assert len(bearing) > 20 and np.asarray(bearing) == pytest.approx(45, abs=0.1)
    lon, lat = places_of(ax, ax.lines[-1].get_xydata())
    bearing = np.degrees(np.arctan2(np.diff(lon) * np.cos(np.radians(lat[1:])), np.diff(lat)))
    assert np.nanpercentile(bearing, [5, 95]) == pytest.approx(45, abs=1)


def test_an_extent_that_was_set_stays(fields):
    ax = axes_in(crs.Mercator(180))
    ax.set_extent([165, 175, 40, 50], crs.PlateCarree())
    before = ax.get_extent()
    ss.HorizontalSection(500, barbs=fields.wind).plot(ax)
    assert ax.get_extent() == pytest.approx(before) and len(ax.collections[-1].x) > 50


def test_axes_that_cannot_hold_a_section_are_refused(fields):
    with pytest.raises(ss.SkysliceError, match="plain axes"):
        ss.VerticalSection([(160, 40), (170, 40)], fields["t"]).plot(axes_in(crs.PlateCarree()))
    with pytest.raises(ss.SkysliceError, match="not polar"):
        ss.HorizontalSection(500, fields["t"]).plot(axes_in("polar"))
