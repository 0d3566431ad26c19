"""Night, the Sun, satellites and comparisons: in pictures, commands, scene files and the viewer."""

from pathlib import Path

import numpy as np
import pytest
from analytic import at
from commands import ROUTE, forecast, run
from driving import Driver
from imgui_bundle import imgui

import skyslice as ss
from skyslice.scene.composition import composition_of

DAWN = ss.Route([(-8, 40), (8, 40)], 300, departure=at(5), speed=200)
TIMES = at(6) + np.array([-3, 3]) * np.timedelta64(1, "m")
ORBIT = ss.Tracks.from_arrays(TIMES, lon=0, lat=[28, 52], height=700e3, names=["Probe"])
FLOWN = (
    "time,lon,lat,pressure,probe [C]\n2024-03-01 04:00,-6,40,500,-20\n2024-03-01 07:00,6,42,500,-9"
)


def planned(model):
    scene = ss.Scene(ss.Map(basemap=False), time=at(6))
    return scene, scene.add(ss.VerticalSection(DAWN, ss.open_fields(model)["t"]))


@pytest.mark.parametrize("time", ["2024-03-20T03:06", "2024-06-21T12:00", "2024-12-21T00:00"])
@pytest.mark.parametrize("crs", [None, "+proj=robin +lon_0=150"])
def test_the_ground_is_tinted_once_where_the_sun_is_down(time, crs):
    scene = ss.Scene(ss.Map(crs, basemap=False), time=time)
    night = scene.add(ss.Night(twilight=False))
    (patches,) = composition_of(scene).latest()[night].primitives
    random = np.random.default_rng(1)
    lon, lat = (
        np.r_[random.uniform(-180, 180, 40), 179.9, -179.9, 5, 5],
        np.r_[random.uniform(-89, 89, 40), 9.3, 9.3, 89.5, -89.5],
    )
    elevation = ss.Tracks.from_arrays(time, lon=lon, lat=lat).with_sun()["solar_elevation"]
    corners = patches.vertices[patches.triangles][..., :2]
    for point, own in zip(scene.position(lon, lat)[:, :2], elevation, strict=True):
        x, y = (corners - point).T
        sides = np.sign(x * np.roll(y, 1, axis=0) - y * np.roll(x, 1, axis=0)).sum(axis=0)
        assert abs(own + 50 / 60) < 0.05 or np.sum(abs(sides) == 3) == (own < -50 / 60)


@pytest.mark.parametrize("hpa", [500, 1000])
def test_night_leaves_most_of_a_levels_pixels_and_all_its_day_as_they_were(hpa):
    world = ss.Map(basemap=False, exaggeration=10)
    scene = ss.Scene(world, time=at(6) + np.timedelta64(30, "m"))
    scene.annotations = False
    scene.add(ss.HorizontalSection(hpa, ss.open_fields(forecast())["t"]))
    scene.camera.frame(0, 90)
    plain, layout = scene.snapshot((700, 700)), scene.layout()
    scene.add(ss.Night(twilight=False))
    changed = np.any(scene.snapshot((700, 700)) != plain, axis=2)

    def share(lon):
        x, y = map(int, scene.project(scene.position(lon, 40, hpa)))
        return changed[y - 20 : y + 20, x - 20 : x + 20].mean()

    assert scene.layout() == layout and share(6) == 0 and 0.05 < share(-6) < 0.5


def test_marks_and_words_follow_the_route_and_reach_paper_and_files(tmp_path):
    forecast().to_netcdf(tmp_path / "model.nc")
    scene, wall = planned(tmp_path / "model.nc")
    layout = scene.layout()
    sunlight, satellite = scene.add(ss.Sunlight()), scene.add(ss.Satellite(ORBIT, swath=3e5))
    assert scene.layout() == layout
    for delay in (0, 20):
        wall.path = route = ss.Route(
            DAWN.waypoints, 300, departure=at(5) + np.timedelta64(delay, "m"), speed=200
        )
        shown, sunrise = composition_of(scene).latest(), route.track.sunrises_and_sunsets()
        expected = scene.position(sunrise["lon"], sunrise["lat"], sunrise["pressure"])
        assert shown[sunlight].primitives[0].points == pytest.approx(expected, abs=5)
        late = round(route.distances[-1] / 400 / 60 - 60 + delay)
        assert shown[satellite].labels[-1].texts == (
            f"{abs(late)} min {'late' if late > 0 else 'early'}",
        )
    scene.save(tmp_path / "a.json")
    ss.Page([ss.load_scene(tmp_path / "a.json")]).save(tmp_path / "a.svg")
    page = (tmp_path / "a.svg").read_text("utf-8")
    assert page.count(shown[sunlight].labels[0].texts[0]) >= 3 and f"{late} min late" in page


def test_the_commands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    forecast().to_netcdf("model.nc")
    ss.save_tracks(ORBIT, "orbit.nc")
    Path("flown.csv").write_text(FLOWN)
    line = (
        "overpasses --path=-8,40/8,40 --flight-levels 300 --speed 200m/s --departure 2024-03-01T05"
    )
    said = run(f"{line} --satellite orbit.nc:swath=100km -o met.csv").out
    assert "crosses" in said and Path("met.csv").read_text().count("\n") == 2
    assert "must be a length" in run(f"{line} --satellite orbit.nc:swath=wide").error
    assert "Sunrise" in run(f"legs model.nc {ROUTE} --departure 2024-03-01T05").out
    expected = ss.open_tracks("flown.csv").compare("probe", ss.open_fields("model.nc")["t"])
    for command in ("sample -o out.nc", "render -o out.json"):
        said = run(f"{command} model.nc flown.csv --compare probe=t").out
        assert f"bias {float(expected['bias']):+.3g} K" in said and "2 points" in said
    assert ss.open_tracks("out.nc")["probe_model"] == pytest.approx(expected["model"].values)
    assert ss.load_scene("out.json").layers[-1].values()["rms"] == expected["rms"]


def test_the_viewer_adds_them_and_its_diagram_follows_the_route(tmp_path):
    scene, wall = planned(forecast())
    user = Driver(scene, (1100, 1500))
    for kind in ("Night", "Sun along the flight"):
        user.click("Add a layer")
        user.click(kind)
    before = user.viewer.dock.diagrams[0].lines
    wall.path = ss.Route(DAWN.waypoints, 300, departure=at(9), speed=200)
    user.viewer.session.add(lambda _: ss.Satellite(ORBIT))
    user.settle()
    assert "Sunrise" in before[1] and "up throughout" in user.viewer.dock.diagrams[0].lines[1]
    user.type("Swath (km)", "500")
    user.type("Half angle (°)", "20")
    assert (scene.layers[-1].swath, scene.layers[-1].half_angle) == (None, 20)
    (tmp_path / "flown.csv").write_text(FLOWN)
    user.viewer.session.add(lambda _: ss.Trajectories(ss.open_tracks(tmp_path / "flown.csv")))
    user.settle()
    user.choose("Compare", "probe")
    user.settle()
    assert "2 points" in user.viewer.dock.diagrams[0].lines[0]
    user.click("layer 4/Select")
    user.choose("Trace back", "every 60 min")
    assert scene.layers[-1].result().maximum("seed_time") == pytest.approx([4, 5, 6, 7])
    assert not user.errors


def test_both_buttons_add_a_satellite(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scene, _ = planned(forecast())
    orbit = ss.Tracks.from_arrays(TIMES, x=[7e6, 6.5e6], y=0, z=[0, 2.6e6], frame="ITRF")
    ss.save_tracks(orbit, "orbit.nc")
    user = Driver(scene, (1100, 1500))
    user.click("Add a satellite")
    user.type("dialog/Name", "orbit.nc")
    user.session.add(lambda _: ss.Trajectories(orbit))
    user.settle()
    user.click("Swath and overpasses")
    kinds = [type(each) for each in scene.layers[1:]]
    assert kinds == [ss.Satellite, ss.Trajectories, ss.Satellite] and not user.errors
    user.click("Add a layer")
    assert imgui.is_popup_open("", imgui.PopupFlags_.any_popup)
    user.press("Escape")
    assert not imgui.is_popup_open("", imgui.PopupFlags_.any_popup)
