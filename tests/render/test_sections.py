import contourpy
import numpy as np
import pytest
from internals import contents_of, graphics_of
from matplotlib import colormaps
from pictures import from_above, pixel_of, rgb
from synthetic_data import LAT, LON, by_level, isobaric, plane

import skyslice as ss
from skyslice.base.geodesy import METRES_PER_DEGREE
from skyslice.render import tracing

SIZE = (500, 400)
FIELDS = ss.demo_fields(2.5, levels=20, days=1, region=(-40, 30, 30, 70))


def band_color(cmap, band, bands):
    return np.round(255 * colormaps[cmap](np.linspace(0, 1, bands))[band, :3])


def segments_of(field, levels):
    """Return the traced segments' ends as (segment, end, lon and lat)."""
    scene = from_above(ss.HorizontalSection(700, contours=ss.Contours(field, levels)))
    scene.draw((32, 32))
    ((traced,),) = graphics_of(scene).layers[scene.layers[0]].tracings.values()
    pages = [contents_of(p.buffers["points"], np.float32, 64 * p.segments) for p in traced.pages]
    points = np.concatenate(pages).reshape(-1, 4, 4)
    assert np.all(points[:, 1, 3] > 0)
    layout = scene.layout()
    return points[:, 1:3, :2] / METRES_PER_DEGREE / (layout.squeeze, 1) + (layout.centre, 0)


@pytest.mark.parametrize("world", [ss.Map(basemap=False), ss.Globe(basemap=False)])
@pytest.mark.parametrize("edges", [[240, 250, 260, 270, 280], [240, 243, 256, 259, 280]])
def test_each_pixel_has_the_colour_of_its_value(world, edges):
    lat = 40 + 8 * np.linspace(0, 1, 9) ** 1.7  # uneven, as a Gaussian grid is
    fill = ss.Fill(plane(240 + 2 * LON + 2.5 * (lat[:, None] - 40), lat=lat), "viridis", edges)
    scene = from_above(ss.HorizontalSection(700, fill), world=world)
    lon, lat = np.meshgrid(np.linspace(0.3, 9.7, 40), np.linspace(40.3, 47.7, 40))
    value = 240 + 2 * lon + 2.5 * (lat - 40)
    clear = np.abs(value[..., None] - edges).min(axis=-1) > 0.15
    found = pixel_of(scene, rgb(scene, SIZE), lon, lat, 700)
    np.testing.assert_array_equal(
        found[clear], band_color("viridis", np.digitize(value, edges[1:-1]), 4)[clear]
    )


def test_a_wall_has_its_colours_at_their_pressures_and_ground_beneath():
    levels = np.array([1000, 850, 500, 200, 100])
    dataset = isobaric(
        by_level(*np.log(levels)), levels, surface=np.where(LON > 5, 70_000.0, 101_000)
    )
    fill = ss.Fill(ss.open_fields(dataset)["t"], "viridis", np.log([100, 260, 610, 1000]))
    scene = from_above(ss.VerticalSection([(0, 44), (10, 44)], fill, great_circle=False))
    scene.camera.frame(0, 5)
    picture = rgb(scene, SIZE)
    found = pixel_of(scene, picture, 2, 44, [255, 265, 600, 620, 950])
    np.testing.assert_array_equal(found, band_color("viridis", [0, 1, 1, 2, 2], 3))
    above, below = pixel_of(scene, picture, 8, 44, [670, 730])
    np.testing.assert_array_equal(above, band_color("viridis", 2, 3))
    np.testing.assert_allclose(below, 255 * np.array(scene.theme.terrain[:3]), atol=1)


def test_band_edges_are_crisp_and_lie_under_the_contours(random):
    t = plane(random.normal(0, 1, (4, 4)), LON[:4], LAT[:4])
    level = ss.HorizontalSection(700, ss.Fill(t, "gray", [-9, 0, 9]))
    scene = from_above(level)
    inside = (slice(30, -30), slice(140, -140))
    filled = rgb(scene, SIZE)[inside][..., 1]
    level.contours = ss.Contours(t, [0], color="red", width=3)
    lined = rgb(scene, SIZE)[inside]
    blended = (filled > 5) & (filled < 250)
    assert 200 < blended.sum() < 0.45 * np.sum(lined[..., 0] - lined[..., 1] > 127)
    assert np.all((lined[..., 0] - lined[..., 1])[blended] > 127)


def test_no_contour_is_dropped_on_white_noise(random, monkeypatch):
    monkeypatch.setattr(tracing, "LARGEST_BINDING", 2**21)  # so that several buffers are needed
    lon, lat, levels = np.arange(50.0), np.arange(-15.0, 15), np.linspace(-2, 2, 41) + 0.013
    values = random.normal(0, 1, (30, 50)).astype(np.float32).astype(float)
    ends = segments_of(plane(values, lon, lat), levels).reshape(-1, 2)
    assert len(ends) > 4 * 2**21 // 64
    generator = contourpy.contour_generator(lon, lat, values)
    expected = np.concatenate([line for level in levels for line in generator.lines(level)])
    # Each crossing of a grid line is the end of a segment: look it up along that line.
    for axis in (0, 1):
        ours, theirs = (
            p[np.abs(p[:, axis] - p[:, axis].round()) < tol]
            for p, tol in ((ends, 1e-5), (expected, 1e-9))
        )
        ours, theirs = (np.sort(100 * p[:, axis].round() + p[:, 1 - axis]) for p in (ours, theirs))
        after = np.clip(np.searchsorted(ours, theirs), 1, len(ours) - 1)
        assert (
            np.minimum(np.abs(ours[after] - theirs), np.abs(ours[after - 1] - theirs)).max() < 1e-4
        )


@pytest.mark.parametrize("level", [0.4, 0.6])
@pytest.mark.parametrize("corners", [[[1, 0], [0, 1]], [[0, 1], [1, 0]], [[3, 0], [0, 0.61]]])
def test_contours_through_a_saddle_stay_on_the_interpolated_surface(corners, level):
    t = plane(np.array(corners), LON[:2], LAT[:2])
    segments = segments_of(t, [level])
    for places, tolerance in ((segments.reshape(-1, 2), 1e-4), (segments.mean(axis=1), 0.02)):
        np.testing.assert_allclose(t.sample(*places.T, 700), level, atol=tolerance)
    assert np.sum(np.any(np.abs(segments - segments.round()) < 1e-4, axis=-1)) == 4


def test_no_contour_runs_round_a_hole():
    values = np.tile(LON + 0.5, (len(LAT), 1))
    values[4, 7] = np.nan
    segments = segments_of(plane(values), [2, 7])
    assert np.isin(segments[..., 0].round(3), [1.5, 6.5]).all()
    assert len(segments) == 8 + 6


@pytest.mark.parametrize("world", [ss.Map(basemap=False), ss.Globe(basemap=False)])
@pytest.mark.parametrize("first", [0, -180])
def test_a_global_section_has_no_seam(world, first):
    lon, lat = first + np.arange(0.0, 360, 10), np.arange(-80.0, 81, 10)
    t = plane(lat[:, None], lon, lat)
    level = ss.HorizontalSection(
        700, ss.Fill(t, "gray", [-90, 0, 90]), ss.Contours(t, [25], color="red", width=3)
    )
    scene = from_above(level, world=world)
    across = (
        np.linspace(-20, 20, 200) if isinstance(world, ss.Globe) else np.linspace(-177, 177, 900)
    )
    picture = rgb(scene, SIZE)
    assert np.all(pixel_of(scene, picture, across, -12, 700) == 0)
    assert np.all(pixel_of(scene, picture, across, 25, 700) == (255, 0, 0))


def test_the_colour_bar_shows_the_bands_in_order():
    scene = ss.Scene()
    scene.add(ss.HorizontalSection(700, ss.Fill(plane(LON), "viridis", [0, 1, 2, 5, 10])))
    column = rgb(scene, (800, 500))[:, 740]
    bands = [
        np.flatnonzero(np.all(column == color, axis=1))
        for color in band_color("viridis", np.arange(4), 4)
    ]
    assert np.all(np.diff([rows.mean() for rows in bands]) < -50)


@pytest.mark.parametrize("world", [ss.Map(), ss.Globe()])
def test_only_what_changed_is_sampled_and_uploaded(world):
    scene, t = ss.Scene(world), FIELDS["t"]
    level = scene.add(ss.HorizontalSection(300, t, FIELDS["z"]))
    wall = scene.add(ss.VerticalSection([(-30, 60), (10, 46)], t, t))
    assert scene.draw(SIZE).sections_sampled == 2
    assert scene.draw(SIZE).uploaded_bytes == 0
    for _ in range(4):
        scene.camera.orbit(70, 5)
        stats = scene.draw(SIZE)
        assert (stats.sections_sampled, stats.uploaded_bytes < 2048) == (0, True)
    changes = [
        (level, "pressure", 500, 1),
        (level, "pressure", 500, 0),
        (level, "fill", ss.Fill(t, "magma"), 0),
        (level, "fill", t.sel(t.times[0]), 0),
        (level, "fill", FIELDS["q"], 1),
        (level, "region", (-20, 20, 40, 60), 1),
        (wall, "path", [(-30, 60), (12, 46)], 1),
        (wall, "contours", ss.Contours(t, interval=3), 0),
        (scene, "time", t.times[2], 2),
        (scene, "world", ss.Globe(exaggeration=30), 0),
    ]
    for holder, name, value, sampled in changes:
        setattr(holder, name, value)
        assert scene.draw(SIZE).sections_sampled == sampled, name
    wall.values()
    assert scene.draw(SIZE).sections_sampled == 0


def test_a_changed_scene_looks_like_a_fresh_one():
    def build(pressure, path, time):
        scene = ss.Scene(time=FIELDS["t"].times[time], plan=True)
        scene.add(ss.HorizontalSection(pressure, FIELDS["t"], FIELDS["u"]))
        scene.add(ss.VerticalSection(path, FIELDS["t"], FIELDS["t"]))
        return scene

    scene, path = build(850, [(0, 35), (0, 65)], 0), [(-30, 60), (10, 46)]
    scene.draw((800, 500))
    scene.layers[0].pressure, scene.layers[1].path, scene.time = 400, path, FIELDS["t"].times[3]
    np.testing.assert_array_equal(
        scene.snapshot((800, 500)), build(400, path, 3).snapshot((800, 500))
    )


def test_outside_its_times_a_field_is_missing():
    scene = ss.Scene(time="1999-01-01")
    level = scene.add(ss.HorizontalSection(500, FIELDS["t"], FIELDS["t"]))
    wall = scene.add(ss.VerticalSection([(0, 35), (0, 65)], FIELDS["t"]))
    assert scene.draw(SIZE).sections_sampled == 0
    assert level.values()["t"].isnull().all()
    assert wall.values()["t"].isnull().all()
