"""The box round a scene, and the pole: their scales tell the truth from any side."""

import numpy as np
import pytest
from internals import picture_of

import skyslice as ss
from skyslice.annotation.box import box_on
from skyslice.annotation.box_axis import axis_of
from skyslice.base import standard_atmosphere
from skyslice.scene.wavy_sheets import places_of

SIZE, EM = (640, 420), 10
WORLDS = [ss.Map(top=100), ss.Map("EPSG:3413", top=100, vertical="height"), ss.Globe(top=100)]


class Region(ss.Layer):
    def bounds(self):
        return ss.Bounds.round([-40, 20], [35, 65], top=100)

    def primitives(self, stage):
        return []


def scene_in(world, **options):
    scene = ss.Scene(world, **options)
    scene.add(Region())
    return scene


def written(scene):
    scene.snapshot(SIZE)
    return {each.text: each for each in picture_of(scene).texts()}


@pytest.mark.parametrize("world", WORLDS)
def test_from_any_side_and_distance_the_axis_is_in_the_picture_and_true(world, random):
    scene = scene_in(world, box=True)
    viewpoint = ss.Viewpoint(scene, scene.camera)
    middle, layout, scales = scene.position(-10, 50, 400), scene.layout(), 0
    for _ in range(150):
        scene.camera.orthographic = random.random() < 0.3
        way = random.normal(size=3)
        if isinstance(world, ss.Globe):  # from outside it
            way *= np.sign(way @ middle)
        scene.camera.look_at(
            middle + way / np.linalg.norm(way) * 10 ** random.uniform(5, 7.3), middle
        )
        view = viewpoint.view_at(SIZE, 1)
        axis = axis_of(box_on(layout, scene.theme), view, scene.theme, EM, False)
        pixels = view.project(axis.labels.anchors)
        assert ((pixels > 0) & (pixels < SIZE)).all()
        if not axis.lines:
            assert axis.labels.texts[0].startswith("up to ")
            continue
        scales += len(pixels) > 1
        values = np.array([float(text.split()[0]) for text in axis.labels.texts])
        by_height = world.vertical == "height"
        assert axis.labels.texts[0].endswith("km" if by_height else "hPa")
        hpa = standard_atmosphere.pressure_at(1000 * values) if by_height else values
        heights = places_of(axis.labels.anchors, layout)[2]
        assert heights == pytest.approx(layout.height_of_pressure(hpa), rel=1e-3, abs=50)
    assert scales > 125


def test_the_ground_hides_no_label_from_below_and_from_above_the_top_is_told():
    scene = scene_in(WORLDS[0], box=True)
    scene.camera.frame(30, -50)
    assert {"100 hPa", "300", "1000"} <= written(scene).keys()
    scene.camera.orthographic = True
    scene.camera.frame(0, 90)
    assert "up to 100 hPa" in written(scene)


def test_it_comes_with_an_isosurface_and_is_saved(tmp_path):
    scene, fields = ss.Scene(ss.Map(top=100)), ss.demo_fields(10, 6)
    scene.add(ss.HorizontalSection(500, fill=fields["t"]))
    assert "100 hPa –" in written(scene)
    scene.add(ss.Isosurface(fields["t"], 250))
    assert {"100 hPa", "100 hPa –"} & written(scene).keys() == {"100 hPa"}
    scene.box = False
    scene.save(tmp_path / "scene.json")
    assert "100 hPa –" in written(ss.load_scene(tmp_path / "scene.json"))


def test_in_space_it_measures_x_y_and_z():
    scene = ss.Scene(ss.Space(), box=True)
    scene.add(ss.LineChain()).append([[0, 0, 0], [60_000, 60_000, 60_000]])
    assert {"x 60 km", "y 60 km", "z 60 km"} & written(scene).keys() >= {"z 60 km"}
    assert len([text for text in written(scene) if text == "20"]) == 1


@pytest.mark.parametrize(
    ("world", "text", "hpa"),
    [(WORLDS[0], "500 –", 500), (WORLDS[1], "8 –", 356.0), (WORLDS[2], "300 –", 300)],
)
def test_a_poles_ticks_stand_at_their_heights(world, text, hpa):
    scene = scene_in(world)
    scene.add(ss.Pole((-10, 50)))
    scene.snapshot(SIZE)
    x, y = scene.project(scene.position(-10, 50, hpa))
    ends = [
        (each.x + each.font.width(text), each.y + each.font.line_height / 2)
        for each in picture_of(scene).texts()
        if each.text == text
    ]
    assert min(np.hypot(end[0] - x, end[1] - y) for end in ends) < 3
    assert "50°N 10°W" in written(scene)


def test_a_pole_is_saved_printed_and_refused_where_it_cannot_stand(tmp_path):
    scene = ss.Scene()
    scene.add(ss.Pole((10, 53.5), "Hamburg", "red"))
    scene.save(tmp_path / "scene.json")
    (pole,) = ss.load_scene(tmp_path / "scene.json").layers
    assert (pole.place, pole.name, pole.color) == ((10, 53.5), "Hamburg", (1, 0, 0, 1))
    scene.save(tmp_path / "map.svg", (480, 320))
    assert "Hamburg" in (tmp_path / "map.svg").read_text()
    with pytest.raises(ss.ArgumentError, match="latitude"):
        ss.Pole((10, 95))
