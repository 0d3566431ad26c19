"""Pictures that release 0.1.0 got wrong. All data are synthetic."""

import time

import numpy as np
import pytest
from analytic import at, dataset, plane
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from pictures import from_above, pixel_of, rgb
from pyproj import Transformer
from scipy.ndimage import distance_transform_edt

import skyslice as ss

SIZE = (640, 440)
PATH = [(-30, 60), (-5, 40), (25, 55)]
RED, BLUE = (255, 0, 0), (0, 0, 255)
WORLDS = {
    "map": ss.Map(basemap=False),
    "globe": ss.Globe(basemap=False),
    "projection": ss.Map("+proj=laea +lat_0=60 +lon_0=-20", basemap=False),
}


def fields_on(step, lon=(-40, 40), lat=(20, 70), **formulas):
    axes = {
        "lon": np.arange(lon[0], lon[1] + 0.01, step),
        "lat": np.arange(*np.add(lat, (0, 0.01)), step),
    }
    return ss.open_fields(dataset(**axes, **{"t": plane, "u": 20, "v": 0} | formulas))


def plain(field, color):
    return ss.Fill(field, [color], [0, 1000])


def reds(picture):
    return picture[..., 0] - picture[..., 1:3].max(axis=-1) > 60


def along(first, last, shares):
    """Places on a great circle."""
    lon, lat = np.radians([first, last]).T
    ends = np.array([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
    x, y, z = ends @ [1 - shares, shares]
    return np.degrees([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))])


def on_leg(scene, picture, first, last, pressures=(220, 950)):
    """The pixels of a wall's leg, clear of its posts."""
    lon, lat = along(first, last, np.linspace(0.2, 0.8, 300))
    return pixel_of(scene, picture, lon, lat, np.geomspace(*pressures, 150)[:, None])


def test_a_layer_in_two_scenes_is_sampled_once_for_each():
    level = ss.HorizontalSection(500, ss.Fill(fields_on(2)["t"], "gray", np.arange(245, 285)))
    scenes = [from_above(level, time=at(hours)) for hours in (0, 12)]
    sampled = []
    for _ in range(3):
        for scene in scenes:
            scene.camera.zoom(1.01)
            sampled.append(scene.draw(SIZE).sections_sampled)
    assert sampled == [1, 1, 0, 0, 0, 0]
    for scene, hours in zip(scenes, (0, 12), strict=True):
        band = np.floor(plane(hours, 500, 46, 0) - 245)
        assert pixel_of(scene, rgb(scene, SIZE), 0, 46, 500)[0] == pytest.approx(
            255 * band / 38, abs=1.5
        )


def two_walls(world, path, fill):
    """A red wall with all that can be drawn on one, and then another."""
    fields, scene = fields_on(2), ss.Scene(world, title="")
    t, barbs = fields["t"], ss.Barbs(fields.wind, "red")
    scene.add(ss.VerticalSection(PATH, plain(t, "red"), ss.Contours(t, color="red"), barbs))
    scene.add(ss.VerticalSection(path, fill, flight_levels=False))
    scene.camera.frame(0, 25)
    return scene


@pytest.mark.parametrize("world", ["map", "globe"])
@pytest.mark.parametrize(
    ("path", "step"),
    [(PATH, 2), (PATH[::-1], 2), (PATH, 0.25), ([(-35, 65), *PATH[:2]], 5)],
    ids=["same", "reversed", "another grid", "shared leg"],
)
def test_the_later_of_two_walls_on_one_path_hides_the_earlier(world, path, step):
    scene = two_walls(WORLDS[world], path, plain(fields_on(step)["t"], "blue"))
    picture = rgb(scene, SIZE)
    shared = on_leg(scene, picture, *PATH[:2])
    assert shared[..., 0].max() < 60 and np.mean(np.all(shared == BLUE, axis=-1)) > 0.8
    assert reds(on_leg(scene, picture, *PATH[1:])).mean() == pytest.approx(
        float(PATH[2] not in path), abs=0.1
    )
    scene.move(scene.layers[0], 1)
    shared = on_leg(scene, rgb(scene, SIZE), *PATH[:2])
    assert np.all(shared[..., 2] - shared[..., 0] < 20) and reds(shared).mean() > 0.9


def test_the_earlier_wall_shows_where_and_when_the_later_does_not():
    def aloft(hours, pressure, lat, lon):
        return np.where(pressure <= 500, 250, np.nan)

    scene = two_walls(WORLDS["map"], PATH, plain(fields_on(5, t=aloft)["t"], "blue"))
    earlier, later = scene.layers
    earlier.fill = None

    def lines_show():
        picture = rgb(scene, SIZE)
        parts = (on_leg(scene, picture, *PATH[:2], each) for each in ((220, 430), (560, 950)))
        return [(part[..., 0] - part[..., 1] > 100).any() for part in parts]

    assert lines_show() == [False, True]
    later.opacity = 0.3
    assert lines_show() == [True, True]
    later.opacity, later.visible = 1, False
    assert lines_show() == [True, True]


@pytest.mark.parametrize(
    ("path", "letters"),
    [(PATH, "A–B–C"), (PATH[::-1], "C–B–A"), ([*PATH[1:], (35, 30)], "B–C–D")],
)
def test_a_place_on_two_walls_has_one_letter(path, letters):
    scene = two_walls(WORLDS["map"], path, fields_on(2)["u"])
    scene.title = None
    title = scene.layers[1].plot(Figure((12, 6)).subplots()).get_title("left")
    assert f"along {letters}" in title


def test_two_walls_on_one_path_have_the_labels_of_one():
    def picture(count):
        scene = ss.Scene(WORLDS["map"], title="")
        for _ in range(count):
            scene.add(ss.VerticalSection(PATH, t, ss.Contours(t, color="red")))
        return rgb(scene, SIZE)

    t = fields_on(2)["t"]
    assert np.mean(np.abs(picture(2) - picture(1)).max(axis=-1) > 70) < 2e-4


def outside(scene, box, margin):
    """Tell which pixels are more than `margin` from a box on the level of 500 hPa."""
    places = np.meshgrid(np.linspace(*box[:2], 1200), np.linspace(*box[2:], 1200))
    x, y = np.moveaxis(scene.project(scene.position(*places, 500), SIZE), -1, 0).astype(int)
    beyond = np.ones(SIZE[::-1], bool)
    beyond[y, x] = False
    return distance_transform_edt(beyond) > margin


def global_fields(step, **formulas):
    return fields_on(step, (0, 360 - step), (-90, 90), **formulas)


@pytest.mark.parametrize("world", WORLDS)
@pytest.mark.parametrize("box", [(-23, 13, 37, 63), (2, 7, 42, 47)], ids=["wide", "in one cell"])
def test_contours_of_a_larger_grid_run_up_to_the_frame_and_no_further(world, box):
    larger = global_fields(10, t=lambda hours, pressure, lat, lon: lat)["t"]
    lines = ss.Contours(larger, np.arange(-75, 80, 5), color="red", width=3, labels=False)
    level = ss.HorizontalSection(500, plain(fields_on(1, box[:2], box[2:])["t"], "blue"), lines)
    scene = from_above(level, world=WORLDS[world])
    scene.draw(SIZE)
    scene.camera.zoom(0.7)
    picture = rgb(scene, SIZE)
    assert not reds(picture)[outside(scene, box, 3)].any()
    lon = box[0] + (box[1] - box[0]) * np.linspace(0.015, 0.985, 200)
    near = np.linspace(44, 46, 200)[
        :, None
    ]  # a line is straight from one side of a cell to the other
    assert reds(pixel_of(scene, picture, lon, near, 500)).any(axis=0).all()
    assert level.values()["t_"].shape == larger.grid.shape


@pytest.mark.parametrize("kind", ["labels", "extremes", "barbs", "arrows", "streambarbs"])
def test_labels_and_glyphs_of_a_larger_grid_keep_within_the_frame(kind):
    def lows(hours, pressure, lat, lon):
        centres = (355, 50), (25, 50)
        return -sum(9 * np.exp(-(((lon - x) / 5) ** 2) - ((lat - y) / 5) ** 2) for x, y in centres)

    box, larger, coarse = (-23, 19, 37, 63), global_fields(2.5, t=lows), global_fields(10)
    styles = {
        "labels": {"contours": ss.Contours(coarse["t"], interval=1, color="red", width=0.1)},
        "extremes": {"contours": ss.Contours(larger["t"], [-99, -98], extremes=True)},
        "barbs": {"barbs": ss.Barbs(coarse.wind, "red", size=14, width=2)},
        "arrows": {"arrows": ss.Arrows(coarse.wind, "red", size=14, reference=20, width=2)},
        "streambarbs": {"streambarbs": ss.Streambarbs(coarse.wind, "red", size=14, width=2)},
    }
    fill = plain(fields_on(1, box[:2], box[2:])["t"], "white")
    level = ss.HorizontalSection(500, fill, **styles[kind])
    scene = from_above(level, world=WORLDS["globe"], title="")
    scene.annotations = True
    scene.draw(SIZE)
    scene.camera.zoom(0.6)
    red = reds(rgb(scene, SIZE))
    assert red.sum() > 10 and not red[outside(scene, box, 17)].any()


@pytest.mark.parametrize("kind", ["contours", "barbs", "streambarbs"])
def test_a_flat_figure_keeps_a_larger_grid_within_the_frame(kind):
    box, larger = (-23, 19, 37, 63), global_fields(10)
    styles = {
        "contours": ss.Contours(larger["t"], interval=1, color="red"),
        "barbs": ss.Barbs(larger.wind, "red", size=10, width=2),
        "streambarbs": ss.Streambarbs(larger.wind, "red", size=10, width=2),
    }
    fill = plain(fields_on(1, box[:2], box[2:])["t"], "white")
    level = ss.HorizontalSection(500, fill, **{kind: styles[kind]})
    scene = from_above(level, world=WORLDS["projection"], title="")
    ax = scene.layers[0].plot(Figure((7, 5)).subplots())
    (canvas := FigureCanvasAgg(ax.figure)).draw()
    red = reds(np.asarray(canvas.buffer_rgba())[::-1].astype(int))
    places = np.meshgrid(np.linspace(*box[:2], 1200), np.linspace(*box[2:], 1200))
    metres = Transformer.from_crs("EPSG:4326", WORLDS["projection"].crs, always_xy=True)
    x, y = ax.transData.transform(np.reshape(metres.transform(*places), (2, -1)).T).astype(int).T
    beyond = np.ones_like(red)
    beyond[y, x] = False
    assert red.sum() > 300 and distance_transform_edt(beyond)[red].max() < 12


def test_live_layers_that_are_fed_in_turn_both_show_where_they_are():
    def point(step, lat):
        return ss.Tracks.from_arrays(at([step]), lon=[step], lat=lat, pressure=500)

    marker = {"now": ss.Marker("square", 15)}
    layers = [
        ss.Trajectories(point(0, lat), color, 1, markers=marker)
        for lat, color in ((45, "red"), (50, "blue"))
    ]
    scene = from_above(ss.HorizontalSection(1000, contours=ss.Contours(still(), [0])), *layers)
    latest = [0, 0]
    for step in range(1, 5):
        for index, layer in enumerate(layers):
            layer.extend(point(step, (45, 50)[index]))
            latest[index] = step
            picture = rgb(scene, SIZE)
            x, y = scene.project(scene.position(latest, [45, 50], 500), SIZE).astype(int).T
            assert picture[y - 4, x].tolist() == [list(RED), list(BLUE)]


def still():
    """A field with no times, which leaves the clock to the tracks."""
    return ss.open_fields(dataset(t=plane).isel(time=0, drop=True))["t"]


def eastward(**style):
    """From 30°W to 30°E in six hours, through walls at 15°W and 15°E."""
    track = ss.Tracks.from_arrays(
        at(np.arange(61) / 10), lon=np.arange(-30, 31), lat=45, pressure=500
    )
    no_lines = ss.Contours(still(), [0])
    walls = [ss.VerticalSection([(lon, 30), (lon, 60)], contours=no_lines) for lon in (-15, 15)]
    layer = ss.Trajectories(track, "red", 1, trail=ss.Trail(), **style)
    scene = from_above(*walls, layer, time=at(0))
    return scene, layer


def what_it_adds(scene, layer, setting, on):
    """Return the pixels, as x + iy, that a setting changes."""
    setattr(layer, setting, False)
    without = rgb(scene, SIZE)
    scene.camera.hold()
    setattr(layer, setting, on)
    y, x = np.nonzero(np.abs(rgb(scene, SIZE) - without).max(axis=-1) > 60)
    return x + 1j * y


def test_a_trail_marks_its_crossings_when_it_passes_them():
    scene, layer = eastward()
    for hours in (1, 2, 4, 5, 1):
        scene.time = at(hours)
        marks = what_it_adds(scene, layer, "crossings", True)
        crossings = scene.project(scene.position([-15, 15], 45, 500), SIZE) @ [1, 1j]
        marked = [(abs(marks - each) < 7).any() for each in crossings]
        assert marked == [hours > 1.5, hours > 4.5]


def test_a_trail_has_its_label_at_the_object():
    scene, layer = eastward()
    for hours in (1, 3.25, 5):
        scene.time = at(hours)
        label = what_it_adds(scene, layer, "labels", ["HALO"])
        place = scene.project(scene.position(-30 + 10 * hours, 45, 500), SIZE) @ [1, 1j]
        assert abs(label - place).min() < 15 and abs(label - place).max() < 50


def ready(scene):
    deadline = time.monotonic() + 30
    while scene.draw(SIZE, wait=False).pending:
        assert time.monotonic() < deadline
        time.sleep(0.002)
    return scene.snapshot(SIZE, wait=False)[..., :3].astype(int)


def test_a_layer_with_too_many_contours_fails_alone():
    t, scene = fields_on(2)["t"], ss.Scene(WORLDS["map"])
    scene.add(ss.HorizontalSection(850, plain(t, "blue")))
    scene.camera.frame(0, 60)
    alone = ready(scene)
    scene.camera.hold()
    faulty = scene.add(ss.HorizontalSection(500, plain(t, "red"), ss.Contours(t, interval=1e-4)))
    picture = ready(scene)
    assert pixel_of(scene, picture, 0, 45, 850).tolist() == list(BLUE)
    assert (alone[:50] < 100).any() and np.array_equal(
        picture[:-30], alone[:-30]
    )  # the caption too
    (error,) = scene.errors
    assert "interval=0.0001 makes over" in str(error) and reds(picture[-30:]).any()
    with pytest.raises(ss.ArgumentError, match="Widen it"):
        scene.snapshot(SIZE)
    faulty.contours = None
    assert pixel_of(scene, ready(scene), 0, 45, 500).tolist() == list(RED) and not scene.errors
