"""Overlays on every world, in sections and on paper; their labels; and what a drag costs."""

from functools import partial
from itertools import combinations

import numpy as np
import pytest
import shapely
from calls import median_calls
from matplotlib.figure import Figure
from overlay_samples import area, box, collection, feature
from overlays import airspaces

import skyslice as ss
from skyslice.base import standard_atmosphere
from skyslice.base.geodesy import METRES_PER_DEGREE
from skyslice.flat.labels import PointLabel
from skyslice.layers.overlays.stretches import AreaIndex
from skyslice.scene.composition import composition_of

SIZE = (480, 320)
RED = [255, 0, 0]
RANGE = area(box(-10, 0, -5, 5), name="Range", floor="FL100", ceiling="FL300")


@pytest.fixture(scope="module")
def fields():
    return ss.demo_fields(5, 8, region=(-30, 30, -20, 20))


def is_red_at(scene, *places):
    picture = scene.snapshot(SIZE)
    pixels = [scene.project(scene.position(*place), SIZE) for place in places]
    return [picture[int(y), int(x), :3].tolist() == RED for x, y in pixels]


def pinned(scene, size=SIZE):
    """Return the labels that a picture shows, each with its box."""
    scene.snapshot(size)
    texts = scene._viewpoint.picture.lettering.pinned((0, 0, 0, 1))
    boxes = [
        shapely.box(t.x, t.y, t.x + t.font.width(t.text), t.y + t.font.line_height) for t in texts
    ]
    assert not any(a.intersection(b).area for a, b in combinations(boxes, 2))
    return [each.text for each in texts]


@pytest.mark.parametrize(
    "world",
    [ss.Map(), ss.Map("+proj=robin"), ss.Map("EPSG:3413"), ss.Globe(), ss.Space()],
    ids=range(5),
)
def test_an_area_across_the_date_line_is_filled_but_for_its_hole(world):
    scene = ss.Scene(world, time="2024-01-01T01")
    ring = area(box(150, -150, 20, 60), box(160, 172, 30, 50))
    scene.add(ss.Overlay(ring, "red", opacity=1, width=0.5))
    if isinstance(world, ss.Space):
        scene.camera.look_at(3 * scene.position(180, 40), (0, 0, 0))
    places = (177, 25), (-165, 45), (155, 40), (166, 40), (-170, 17)
    assert is_red_at(scene, *places) == [True, True, True, False, False]


def test_the_world_s_areas_leave_a_regional_map_as_it_is(fields):
    scene = ss.Scene()
    level = scene.add(ss.HorizontalSection(500, fields["t"]))
    layout, corner = scene.layout(), scene.project(scene.position(30, 20), SIZE)
    scene.add(ss.Overlay(area(box(-180, 180, -10, 10)), "red", opacity=1))
    assert scene.layout() == layout
    assert scene.project(scene.position(30, 20), SIZE) == pytest.approx(corner)
    assert is_red_at(scene, (28, 0, 500), (33, 0, 500), (0, 14, 500)) == [True, False, False]
    level.pressure = 300
    assert is_red_at(scene, (0, 8, 300), (0, -12, 300)) == [True, False]


def test_a_wall_shows_where_it_cuts_an_area_and_follows_a_drag(fields):
    scene = ss.Scene()
    wall = scene.add(ss.VerticalSection([(-20, 0), (20, 0)], fields["t"]))
    scene.add(ss.Overlay(RANGE, "red", opacity=1, label=False))
    places = (-5, 0, 450), (-5, 0, 270), (-5, 0, 730), (5, 0, 450)
    assert is_red_at(scene, *places) == [True, False, False, False]
    inside, above = (scene.position(*place) for place in places[:2])
    assert scene.pick(*scene.project(inside)).position == pytest.approx(inside, abs=1)
    assert scene.pick(*scene.project(above)) is None
    wall.path = [(-8, -15), (-8, 15)]
    assert is_red_at(scene, (-8, 2, 450), (-8, 9, 450)) == [True, False]


def test_a_round_trip_crosses_an_area_twice_on_paper(fields):
    scene = ss.Scene()
    wall = scene.add(ss.VerticalSection([(-20, 0), (20, 0), (-20, 0)], fields["t"]))
    scene.add(ss.Overlay(RANGE, "red"))
    ax = wall.plot(Figure().subplots())
    labels = [each for each in ax.get_children() if isinstance(each, PointLabel)]
    degrees, pressures = np.array(sorted(each.xy for each in labels)).T
    assert [each.get_text() for each in labels] == ["Range"] * 2
    assert degrees * 1000 / METRES_PER_DEGREE == pytest.approx([15, 65], abs=1e-3)
    limits = standard_atmosphere.pressure_at(np.array([100, 300]) * 30.48)
    assert pressures == pytest.approx(np.sqrt(limits.prod()), rel=1e-4)


def test_stretches_agree_with_geos(random):
    overlay = ss.Overlay(airspaces(3000, corners=50))
    index = AreaIndex(overlay.content.selection, overlay.content.selection.chosen)
    for _ in range(5):
        start, end = random.uniform((-60, 25), (40, 75), (2, 2))
        found = index.along(*np.linspace(start, end, 41).T + np.array([[360], [0]]))
        line = shapely.LineString([start, end])
        expected = shapely.length(shapely.intersection(overlay.features.parts, line)) / line.length
        shares = np.bincount(found.features, (found.ends - found.starts) / 40, 3000)
        assert expected.any() and shares == pytest.approx(expected, abs=1e-9)


def test_entries_of_a_climb_and_of_a_path_along_an_edge():
    seconds, heights = np.array([0, 4000], "M8[s]"), np.array([0, 800]) * 30.48
    climb = ss.Tracks.from_arrays(seconds, lon=[-20, 20], lat=0, height=heights)
    overlay = ss.Overlay(collection(RANGE, area(box(170, -170, -5, 5), name="Far")))
    (row,) = overlay.entries(climb).itertuples()
    assert (row.name, row.floor, row.ceiling) == ("Range", "FL100", "FL300")
    assert (row.entry_lon, row.exit_lon) == pytest.approx((-10, -5), abs=1e-4)  # by its ceiling
    assert (row.entry_time.timestamp(), row.exit_time.timestamp()) == (1000, 1500)
    assert row.entry_distance == pytest.approx(10 * METRES_PER_DEGREE)
    there_and_back = overlay.entries([(175, 0), (-160, 0), (160, 0)])
    assert there_and_back.exit_lon.tolist() == pytest.approx([-170, 170])
    assert overlay.entries([(0, -9), (0, 9)]).entry_lat.tolist() == pytest.approx([-5])
    route = ss.Route([(-20, 0), (20, 0)], flight_levels=300, departure="2024-01-15", speed=200)
    assert overlay.entries(route).name.tolist() == ["Range"]
    assert overlay.entries([(50, 0), (60, 0)]).empty


def test_bare_numbers_wait_for_a_unit(fields):
    scene = ss.Scene()
    route = ss.Route([(-20, 0), (20, 0)], flight_levels=150, departure="2024-01-15", speed=200)
    scene.add(ss.VerticalSection(route, fields["t"]))
    overlay = scene.add(ss.Overlay(area(box(-10, 0, -5, 5), floor=100, ceiling=300)))
    (notice,) = composition_of(scene).depictions()[overlay].caption.notices
    assert "feature 1: the floor '100' has no unit" in notice
    with pytest.raises(ss.ArgumentError, match="altitude_units"):
        overlay.entries(route)
    overlay.altitude_units = "FL"
    assert len(overlay.entries(route)) == 1
    assert not composition_of(scene).depictions()[overlay].caption.notices


def test_heights_above_the_ground_count_from_the_model_s():
    fields, ring = ss.demo_fields(1, 8, region=(0, 20, 40, 50)), box(9, 11, 45, 47)
    ground = fields.orography.sample(
        *shapely.get_coordinates(shapely.LineString(ring).segmentize(0.5)).T
    )
    overlay = ss.Overlay(area(ring, floor="GND", ceiling="500 m AGL"))
    ss.Scene().add(overlay)._scene.add(ss.HorizontalSection(500, fields["t"]))
    flights = [
        ss.Tracks.from_arrays(lon=[5, 15], lat=46, height=ground.max() + h) for h in (490, 510)
    ]
    assert ground.max() > 100 and [len(overlay.entries(each)) for each in flights] == [1, 0]


def test_labels_keep_clear_and_more_appear_from_closer(fields, random):
    scene = ss.Scene()
    places, names = [(-20, 0), (-19.9, 0), (10, 10), (-20, 0)], ["HOME", "NEAR", "FAR", "HOME"]
    scene.add(ss.VerticalSection(places, fields["t"], names=names))
    for letter in "PQ":
        lon, lat = random.uniform((-20, 0), (10, 10), (1500, 2)).T
        scene.add(
            ss.Overlay({"name": [f"{letter}{n}" for n in range(1500)], "lon": lon, "lat": lat})
        )
    scene.camera.orthographic = True
    scene.camera.frame(0, 90)
    far = pinned(scene, (800, 500))
    assert [far.count(name) for name in names[:3]] == [1, 1, 1]
    scene.camera.zoom(5)
    near = {each for each in pinned(scene, (800, 500)) if each[0] in "PQ"}
    assert len(near - set(far)) > 30


def test_a_wall_on_the_globe_hides_the_names_behind_it(fields):
    scene = ss.Scene(ss.Globe())
    scene.add(ss.VerticalSection([(-20, 0), (20, 0)], fields["t"]))
    scene.add(ss.Overlay({"name": ["Before", "Behind"], "lon": [0, 0], "lat": [-2, 2]}))
    assert {"Before", "Behind"} & set(pinned(scene)) == {"Before"}


def test_a_name_at_the_picture_s_edge_changes_sides():
    scene = ss.Scene()
    scene.add(ss.Overlay({"name": ["A long name"], "lon": [0], "lat": [0]}))
    scene.snapshot(SIZE)
    scene.camera.hold()
    view = scene.camera.view(SIZE)
    scene.camera.pan(
        -view.axes[0]
        * (SIZE[0] - 10 - view.project(scene.position(0, 0))[0])
        * view.pixel_at_target
    )
    assert scene.project(scene.position(0, 0), SIZE)[0] > SIZE[0] - 25
    assert "A long name" in pinned(scene)


def test_what_is_clicked_tells_its_properties():
    inner, site = area(box(-6, -4, -1, 1), name="Core"), feature("Point", [-8, 3], name="Site", n=2)
    scene = ss.Scene()
    overlay = scene.add(ss.Overlay(collection(RANGE, inner, site)))
    picks = [scene.pick(*scene.project(scene.position(*p))) for p in [(-2, 3), (-5, 0), (-8, 3)]]
    assert [each.point for each in picks] == [0, 1, 2]
    assert overlay.facts(picks[2].hit) == [("name", "Site"), ("n", "2")]


def test_a_drag_costs_no_more_calls_among_many_areas(fields):
    def drag(scene, wall, index):
        wall.path = [(-20, 0), (0, 10 + index % 2), (20, 0)]
        scene.draw((320, 240))

    def calls_with(*sources):
        scene = ss.Scene()
        scene.add(ss.HorizontalSection(500, fields["t"]))
        wall = scene.add(ss.VerticalSection([(-20, 0), (20, 0)], fields["t"]))
        for source in sources:
            scene.add(ss.Overlay(source))
        scene.camera.hold()
        return median_calls(partial(drag, scene, wall), 3, 4)

    def strips(count, **limits):
        edges = np.linspace(-25, 25, count + 1)
        rings = [box(edges[k], edges[k + 1], 4, 6) for k in range(count)]
        return collection(*[area(r, name=f"R{k}", **limits) for k, r in enumerate(rings)])

    bare, flat = calls_with(), calls_with(strips(2000))
    few, many = (calls_with(strips(count, ceiling="FL200")) for count in (200, 2000))
    assert not [file for file, _ in flat if "layers/overlays" in file]
    assert flat.total() < bare.total() + 60
    assert many.total() < few.total() + 30 < bare.total() + 900
