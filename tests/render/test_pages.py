"""A 3-D scene on paper, and labels that bodies hide."""

import base64
import io
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from internals import picture_of
from PIL import Image
from solid_samples import Given, ball

import skyslice as ss
from skyslice.render import frame_uniform

SIZE = (480, 320)
SVG = "{http://www.w3.org/2000/svg}"


def behind_a_ball(opacity=1.0):
    anchors = [[0, 0, -3], [0, 0.5, 3], [-2, 0, -3], [0.6, -0.6, 0.28**0.5]]
    names = ss.Labels(("behind", "before", "beside", "upon"), anchors)
    scene = ss.Scene(ss.Space(), title="A ball")
    scene.add(Given(ball(1, "gold", opacity), names))
    scene.camera.look_at((0, 0, 10), (0, 0, 0), up=(0, 1, 0), fov=30)
    return scene


def written(scene, size=SIZE):
    scene.snapshot(size)
    return {each.text: each for each in picture_of(scene).texts()}


def read_svg(path):
    root = ElementTree.parse(path).getroot()
    (image,) = root.iter(f"{SVG}image")
    data = image.get("{http://www.w3.org/1999/xlink}href").partition(",")[2]
    pixels = np.array(Image.open(io.BytesIO(base64.b64decode(data))).convert("RGB"))
    return pixels, {each.text: each for each in root.iter(f"{SVG}text")}


@pytest.mark.parametrize("orthographic", [False, True])
def test_a_body_hides_the_labels_behind_it_and_no_others(orthographic):
    scene = behind_a_ball()
    scene.camera.orthographic = orthographic
    assert set(written(scene)) == {"A ball", "before", "beside", "upon"}
    scene.camera.orbit(180, 0)
    assert {"behind", "beside"} <= set(written(scene)) and "upon" not in written(scene)


def test_labels_show_through_what_is_translucent():
    assert "behind" in written(behind_a_ball(0.5))


def test_tiles_hide_the_same_labels(monkeypatch):
    whole = behind_a_ball().snapshot(SIZE)
    monkeypatch.setattr(frame_uniform, "LARGEST_TILE", 160)
    assert np.abs(behind_a_ball().snapshot(SIZE).astype(int) - whole).mean() < 0.01


def test_an_isentrope_hides_the_labels_under_it():
    fields = ss.demo_fields(5, 10, region=(-40, 20, 30, 70))
    scene = ss.Scene(ss.Map(top=100))
    scene.add(ss.HorizontalSection(on=(fields["theta"], 330), fill=fields["t"]))
    anchors = scene.position([-10, -10], [50, 50], [500, 110])
    scene.add(Given(ss.Labels(("under", "over"), anchors)))
    scene.camera.frame(0, 60)
    assert {"under", "over"} & set(written(scene)) == {"over"}


def test_a_page_has_the_pictures_texts_as_text_in_their_places(tmp_path):
    scene = behind_a_ball()
    scene.save(tmp_path / "ball.svg", SIZE)
    pixels, texts = read_svg(tmp_path / "ball.svg")
    drawn = scene.snapshot((960, 640), 2)[..., :3]
    expected = {each.text: each for each in picture_of(scene).texts()}
    assert texts.keys() == expected.keys() == {"A ball", "before", "beside", "upon"}
    lettered = np.zeros(pixels.shape[:2], bool)
    for name, (_, x, y, font, _) in expected.items():
        place = [float(texts[name].get(axis)) * 320 / 72 for axis in "xy"]
        assert place == pytest.approx([x, y + font.ascent], abs=0.01)
        rows = slice(round(y) - 6, round(y) + font.line_height + 6)
        lettered[rows, round(x) - 6 : round(x + font.width(name)) + 6] = True
    assert (pixels == drawn)[~lettered].all() and pixels[..., 0].min() > 80 > drawn[..., 0].min()
    x, y = scene.project([-2, 0, -3])
    middle = expected["beside"].x + expected["beside"].font.width("beside") / 2
    assert middle == pytest.approx(x, abs=1) and 0 < y - expected["beside"].y < 40


def test_paper_is_flat_unless_that_would_leave_a_solid_out(tmp_path):
    def form(**options):
        scene.save(tmp_path / "page.pdf", (480, 320), **options)
        is_bitmap = re.search(rb"/Width 960\b", (tmp_path / "page.pdf").read_bytes())
        return "3-D" if is_bitmap else "flat"

    fields, scene = ss.demo_fields(10, 6), ss.Scene()
    scene.add(ss.HorizontalSection(500, fill=fields["t"]))
    assert (form(), form(flat=False)) == ("flat", "3-D")
    surface = scene.add(ss.Isosurface(fields["t"], 250))
    assert form() == "3-D"
    with pytest.raises(ss.ArgumentError, match="takes no fps"):
        form(fps=3)
    with pytest.raises(ss.ArgumentError, match="4096 pixels"):
        scene.save(tmp_path / "page.pdf", (5000, 100))
    surface.visible = False
    assert form() == "flat"


def test_a_series_of_pages_turns_with_the_camera(tmp_path):
    behind_a_ball().save(tmp_path / "turn{n}.svg", SIZE, camera="orbit", frames=2)
    first, second = (read_svg(tmp_path / f"turn000{n}.svg")[1] for n in range(2))
    assert "behind" in second and "behind" not in first
