"""Sections of data on heights, and the axis of height."""

import re

import numpy as np
import pytest
from commands import run
from driving import Driver
from height_samples import (
    MAP,
    half_levels,
    hill_at,
    hybrid_height,
    isentropic,
    on_heights,
    pressure_of,
    temperature_at,
)
from internals import caption_of

import skyslice as ss
from skyslice.app.readout import lines_at
from skyslice.fields.cutting import cut_values
from skyslice.render.scene_graphics import graphics_of
from skyslice.scene.probing import place_at

SIZE = (480, 320)
PATH = [(8.1, 46.4), (8.9, 46.4)]
# Warmer than 278 K, which it is under 2,000 m, is red.
TWO_COLORS = ss.ColorScale((200, 278, 350), ("blue", "red"))
RED, BLUE = [255, 0, 0], [0, 0, 255]


def icon():
    halves, layers = half_levels()
    return on_heights(layers, "height", z_ifc=(("height_2", *MAP), halves, {"units": "m"}))


def with_pressure():
    return hybrid_height(p=pressure_of)


def color_at(scene, picture, lon, lat, altitude):
    layout = scene.layout()
    x, y = scene.project(layout.position(lon, lat, layout.height_of_altitude(altitude)))
    return picture[int(y), int(x), :3].tolist()


@pytest.mark.parametrize("make", [hybrid_height, icon])
def test_the_gpu_and_the_cpu_cut_heights_alike(make):
    fields, scene = ss.open_fields(make()), ss.Scene()
    t, u = fields["t"], fields["u"]
    level = scene.add(ss.HorizontalSection(height=900, fill=t, barbs=fields.wind))
    surface = scene.add(ss.HorizontalSection(on=(t, 278), fill=u, contours=t.height))
    wall = scene.add(ss.VerticalSection(PATH, fill=t.to("degC")))
    scene.snapshot(SIZE)

    found = level.values()
    buried = hill_at(found.lon, found.lat).T.values > 900
    assert np.isnan(found["t"].values[buried]).all() and found["height"] == 900
    assert np.nanmax(abs(found["t"] - temperature_at(900))) < 1e-3
    assert surface.values()["height"].values == pytest.approx(2000, abs=0.1)
    assert surface.values()["u"].values == pytest.approx(20, abs=1e-3)
    found = wall.values()
    assert found["t"].values == pytest.approx(
        temperature_at(found["height"].values) - 273.15, abs=1e-3
    )
    assert "pressure" not in found.coords
    for graphics in graphics_of(scene).layers.values():
        for sampling in graphics.depiction.needs:
            samples, wanted = graphics.samples_of(sampling), cut_values(sampling)
            np.testing.assert_allclose(samples.read().values, wanted.values, atol=0.02)
            assert samples.range(700) == pytest.approx(wanted.extremes(700), abs=0.02)


@pytest.mark.parametrize(
    ("make", "vertical", "is_standard"),
    [(hybrid_height, None, False), (with_pressure, "height", False), (icon, "pressure", True)],
)
def test_a_wall_stands_at_its_true_heights(make, vertical, is_standard):
    """The pressures here would put 2,000 m at 2,166 m in the standard atmosphere."""
    scene = ss.Scene(ss.Map(vertical=vertical, top="4km"))
    wall = scene.add(ss.VerticalSection(PATH, ss.Fill(ss.open_fields(make())["t"], TWO_COLORS)))
    scene.face(wall)
    picture = scene.snapshot(SIZE)
    assert scene.layout().by_height == (vertical != "pressure")
    assert color_at(scene, picture, 8.43, 46.4, 1930) == RED
    assert color_at(scene, picture, 8.43, 46.4, 2080) == BLUE
    assert max(color_at(scene, picture, 8.43, 46.4, hill_at(8.43, 46.4) - 120)) < 100
    assert ("standard atmosphere" in str(caption_of(scene))) == is_standard


def test_a_pressure_level_and_a_track_stand_at_their_models_heights():
    fields, pressure = ss.open_fields(with_pressure()), 1000 * np.exp(-2000 / 8000)
    scene = ss.Scene(ss.Map(vertical="height", top="4km"))
    scene.add(ss.HorizontalSection(pressure, fill=fields["t"]))
    track = ss.Tracks.from_arrays(lon=[8.2, 8.8], lat=[46.4, 46.4], pressure=[pressure] * 2)
    scene.add(ss.Trajectories(track))
    driver, layout = Driver(scene, (800, 500)), scene.layout()
    pixel = driver.stage.view.project(layout.position(8.5, 46.4, layout.height_of_altitude(2000)))
    shown = graphics_of(scene).shown.values()
    place = place_at(layout, shown, driver.stage.view, *pixel)
    assert layout.altitude_at(place.position[2]) == pytest.approx(2000, abs=5)
    (lines,) = [p for each in shown for p in each.primitives if isinstance(p, ss.Lines)]
    assert layout.altitude_at(lines.chain[:][0, 2]) == pytest.approx(2000, abs=2)
    assert "standard atmosphere" not in str(caption_of(scene))


def test_a_model_without_heights_says_how_it_is_placed():
    scene = ss.Scene(ss.Globe(vertical="height"))
    scene.add(ss.HorizontalSection(400, fill=ss.open_fields(isentropic(True))["pv"]))
    scene.snapshot(SIZE)
    assert "by the standard atmosphere" in str(caption_of(scene))


def test_data_on_heights_is_refused_a_pressure():
    t = ss.open_fields(hybrid_height())["t"]
    with pytest.raises(ss.SkysliceError, match="and no pressure"):
        ss.HorizontalSection(500, fill=t)
    with pytest.raises(ss.SkysliceError, match="height= in metres"):
        ss.HorizontalSection(fill=t)
    with pytest.raises(ss.SkysliceError, match="'pressure' or 'height'"):
        ss.Map(vertical="km")


def test_a_height_is_dragged_and_kept_in_a_scene_file(tmp_path):
    hybrid_height().to_netcdf(tmp_path / "hills.nc")
    t, scene = ss.open_fields(tmp_path / "hills.nc")["t"], ss.Scene(ss.Map(vertical="height"))
    level = scene.add(ss.HorizontalSection(height=1500, fill=t))
    scene.add(ss.VerticalSection(PATH, fill=t))
    driver = Driver(scene)
    driver.drag(driver.slider(), driver.slider() - (0, 60))
    assert 1800 < level.height < 6000 and level.height % 10 == 0 and not driver.errors

    scene.save(tmp_path / "scene.json")
    again = ss.load_scene(tmp_path / "scene.json")
    assert (again.world, again.layers[0].height) == (scene.world, level.height)
    ax = again.layers[1].plot()
    assert ax.get_ylim() == pytest.approx((0, 6)) and "km" in ax.get_ylabel()


def test_a_shallow_layer_over_high_ground_fills_the_axis():
    data = on_heights(
        np.zeros((3, 9, 11)), coords={"z": ("z", [4000.0, 4400, 5000], {"units": "m"})}
    )
    scene = ss.Scene()
    scene.add(ss.VerticalSection(PATH, fill=ss.open_fields(data)["t"]))
    layout = scene.layout()
    ends = layout.altitude_at(np.array([0, layout.height_of_pressure(layout.top)]))
    assert ends == pytest.approx([4000, 5000])


@pytest.mark.parametrize("make", [hybrid_height, with_pressure])
def test_the_pointer_reads_a_wall_by_height(make):
    scene = ss.Scene(ss.Map(vertical="height"))
    scene.face(scene.add(ss.VerticalSection(PATH, fill=ss.open_fields(make())["t"])))
    view, layout = Driver(scene, (800, 500)).stage.view, scene.layout()
    pixel = view.project(layout.position(8.5, 46.4, layout.height_of_altitude(2000)))
    place = place_at(layout, graphics_of(scene).shown.values(), view, *pixel)
    where, value = lines_at(place, graphics_of(scene).values_at(place))
    assert re.search(r" · (2,00\d|1,99\d) m$", where) and "4.85 °C" in value


def test_stored_levels_and_heights_of_surfaces_are_kept_in_a_scene_file(tmp_path):
    isentropic(False).to_netcdf(tmp_path / "theta.nc")
    hybrid_height().to_netcdf(tmp_path / "hills.nc")
    pv, t = ss.open_fields(tmp_path / "theta.nc")["pv"], ss.open_fields(tmp_path / "hills.nc")["t"]
    scene = ss.Scene()
    scene.add(ss.HorizontalSection(fill=pv.at_level("350K")))
    scene.add(ss.HorizontalSection(on=(t, 278), fill=t.height))
    scene.save(tmp_path / "scene.json")
    stored, surface = ss.load_scene(tmp_path / "scene.json").layers
    assert stored.values()["pv"].values[0, 0] == pytest.approx(5e-6)
    assert surface.values()["height"].values == pytest.approx(2000, abs=0.1)


def test_commands_draw_a_stored_level_and_one_over_an_unknown_ground(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    isentropic(False).to_netcdf("theta.nc")
    hybrid_height().drop_vars("orog").to_netcdf("groundless.nc")
    assert run("render theta.nc --level 320K --barbs -o a.json").status == 0
    (level,) = ss.load_scene("a.json").layers
    assert level.values()["pv"].values[0, 0] == pytest.approx(2e-6)
    assert level.barbs.wind.sample(8.5, 46.4) == (6, 8)

    assert run("render groundless.nc -o b.json").status == 0
    assert ss.load_scene("b.json").layers[0].fields[0].levels.flat
    assert "how high the ground is" in run("render groundless.nc --level 2km -o c.json").error


def test_a_track_crosses_a_height_on_a_straight_line():
    t = ss.open_fields(hybrid_height())["t"]
    climb = ss.Tracks.from_arrays(lon=[8.5, 8.5], lat=[46.2, 46.6], height=[1000, 5000])
    for place in ({"height": 2000}, {"on": (t, 278)}):
        found = ss.HorizontalSection(fill=t, **place).crossings(climb)
        assert found["lat"] == pytest.approx([46.3], abs=1e-5)


def test_arrows_on_a_wall_rise_as_the_air_does():
    def upward(heights):
        words = {"units": "m s-1", "standard_name": "upward_air_velocity"}
        return ("z", *MAP), heights / 1000, words

    scene = ss.Scene()
    wall = scene.add(ss.VerticalSection(PATH, arrows=ss.open_fields(hybrid_height(w=upward)).wind))
    ax = wall.plot()
    (arrows,) = [each for each in ax.collections if hasattr(each, "U")]
    stretch = 6.2 / 10 * np.ptp(ax.get_xlim()) / np.ptp(ax.get_ylim())  # of the page
    slopes = arrows.V / arrows.U
    assert slopes == pytest.approx(0.1 * stretch, rel=0.01)  # w is a tenth of u
