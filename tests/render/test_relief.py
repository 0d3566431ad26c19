"""The model's ground at its true height. The data is synthetic: a ridge along a meridian."""

import numpy as np
import pytest
import xarray as xr
from internals import caption_of, graphics_of
from solid_samples import Given

import skyslice as ss
from skyslice.annotation.plan import plan_of
from skyslice.render.depths import DepthPicture

SIZE = (321, 241)  # odd, so that the camera looks at the middle of a pixel
LON, LAT = np.arange(0.0, 21), np.arange(40.0, 56)


def altitude(lon):
    return np.interp(lon, [4, 10, 16], [0, 3000, 0])


def hpa(lon):
    """Not the standard atmosphere's, so that the two axes can be told apart."""
    return np.interp(lon, LON, 980 * np.exp(-altitude(LON) / 6000))


def ridge(lat=LAT, without=()):
    flat, levels = np.ones((len(lat), 1)), np.array([300.0, 500, 700, 850, 1000])
    variables = {
        "orog": (altitude(LON) * flat, "m", "surface_altitude"),
        "ps": (100 * hpa(LON) * flat, "Pa", "surface_air_pressure"),
        "tas": (280 + 0 * LON * flat, "K", "air_temperature"),
        "t": (250 + 0 * levels[:, None, None] * LON * flat, "K", "air_temperature"),
    }
    dataset = xr.Dataset(
        {
            name: (("level", "lat", "lon")[-v.ndim :], v, {"units": u, "standard_name": s})
            for name, (v, u, s) in variables.items()
            if name not in without
        },
        {"lon": LON, "lat": lat, "level": ("level", levels, {"units": "hPa"})},
    )
    return ss.open_fields(dataset)


def miss_of(scene, point):
    """The pixels by which what is drawn at a point's pixel lies behind it."""
    scene.snapshot(SIZE)
    view = ss.Viewpoint(scene, scene.camera).view_at(SIZE, 1)
    x, y = view.project(point).astype(int)
    found = DepthPicture(graphics_of(scene)).distances(view)[y, x]
    return (found - (point - view.eye) @ view.axes[2]) / view.pixel_at_target


@pytest.mark.parametrize("vertical", ["pressure", "height"])
@pytest.mark.parametrize("world", [ss.Map, ss.Globe, lambda **o: ss.Map("EPSG:3413", **o)])
def test_it_stands_at_the_surface_pressure_or_the_altitude(world, vertical):
    scene = ss.Scene(world(vertical=vertical, basemap=False), annotations=False)
    scene.add(ss.Orography(ridge().orography, relief=True))
    layout = scene.layout()
    for lon in (2, 7.5, 13):
        by_height = layout.height_of_altitude(altitude(lon))
        height = by_height if vertical == "height" else layout.height_of_pressure(hpa(lon))
        point, above = layout.position(lon, 47, height), layout.position(lon, 47, height + 1e6)
        scene.camera.look_at(above, point, up=layout.position(lon, 50, height) - point)
        assert abs(miss_of(scene, point)) < 1.5


def from_the_west(*layers):
    scene = ss.Scene(ss.Map(top=300, basemap=False), annotations=False)
    for layer in layers:
        scene.add(layer)
    scene.camera.look_at(scene.position(-25, 47, 300), scene.position(10, 47, 800))
    return scene


def color_at(scene, *place):
    picture = scene.snapshot(SIZE)
    x, y = scene.project(scene.position(*place)).astype(int)
    return picture[y, x, :3].astype(int)


def test_lines_and_a_walls_ground_disappear_into_it():
    fields = ridge()
    ground = ss.Orography(fields.orography, relief=True)
    wall = ss.VerticalSection([(8, 42), (8, 53)], fill=ss.Fill(fields["t"], ["blue", "blue"]))
    scene = from_the_west(ground, wall)
    just_over, just_under = (8, 47, hpa(8) - 12), (8, 47, hpa(8) + 12)
    assert color_at(scene, *just_over).tolist() == [0, 0, 255]
    with_wall = color_at(scene, *just_under)
    wall.visible = False
    assert (color_at(scene, *just_under) == with_wall).all()
    scene.add(Given(ss.Lines.through(scene.position(9, [45, 49], 900), color="red", width=5)))
    assert color_at(scene, 9, 47, 900)[1] > 100
    ground.relief = False
    assert color_at(scene, 9, 47, 900).tolist() == [255, 0, 0]


@pytest.mark.parametrize("lat", [LAT, LAT[::-1]])
def test_a_chart_on_it_is_lit_from_the_left(lat):
    grey = ss.Fill(ridge(lat)["tas"], ["gray", "gray"])
    scene = ss.Scene(ss.Map(basemap=False), annotations=False)
    scene.add(ss.HorizontalSection(fill=grey, relief=True))
    scene.camera.frame(0, 90)
    west, plain, east, far = (color_at(scene, lon, 47, hpa(lon))[0] for lon in (7, 2, 13, 18))
    # lighting.wgsl, for a surface that faces the eye
    assert plain == far == pytest.approx(128 * min(0.42 + 0.46 * 0.788 + 0.22, 1), abs=2)
    assert east < west - 15


def test_with_one_of_the_two_missing_the_caption_says_so_and_with_both_it_is_refused():
    scene = ss.Scene()
    scene.add(ss.HorizontalSection(fill=ridge(without=["ps"])["tas"], relief=True))
    assert "standard atmosphere" in " ".join(caption_of(scene).lines)
    scene.world = ss.Map(vertical="height")
    assert "standard atmosphere" not in " ".join(caption_of(scene).lines)
    with pytest.raises(ss.ArgumentError, match="neither orography nor surface pressure"):
        ss.HorizontalSection(fill=ridge(without=["ps", "orog"])["tas"], relief=True)
    with pytest.raises(ss.ArgumentError, match="t is a 3-D one"):
        ss.HorizontalSection(500, fill=ridge()["t"], relief=True)


def test_it_is_saved_and_its_values_are_its_own(tmp_path):
    scene = ss.Scene()
    ground = scene.add(ss.Orography(ss.demo_fields(10, 6).orography, relief=True))
    assert list(ground.values()) == ["orography"]
    scene.save(tmp_path / "scene.json")
    assert (ss.load_scene(tmp_path / "scene.json").snapshot(SIZE) == scene.snapshot(SIZE)).all()


def test_the_plan_shows_the_level_that_it_names_and_not_the_relief():
    fields = ridge()
    scene = ss.Scene(plan=True)
    scene.add(ss.Orography(fields.orography, relief=True))
    scene.add(ss.HorizontalSection(500, ss.Fill(fields["t"], ["red", "red"], [200, 250, 300])))
    picture = scene.snapshot(size := (1100, 700))
    plan = plan_of(graphics_of(scene).survey, size, 1)
    (left, top), (width, height) = plan.corner, plan.view.size
    chart = picture[top : top + height, left : left + width, :3]
    assert (chart == (255, 0, 0)).all(axis=-1).mean() > 0.25
