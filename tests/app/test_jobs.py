"""Planning a flight and studying an airstream, in the viewer."""

import threading

import numpy as np
import pytest
import xarray as xr
from analytic import RADIUS, at, dataset, plane
from driving import Driver

import skyslice as ss
from skyslice.tracks.parcels.computing import Run


def viewer_of(data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data.to_netcdf("forecast.nc")
    scene = ss.Scene(editor=False)
    scene.add(ss.HorizontalSection(850, ss.open_fields("forecast.nc")["t"]))
    return Driver(scene, (1000, 1100))


def test_a_flight_is_planned(tmp_path, monkeypatch):
    user = viewer_of(dataset(t=plane, u=0, v=lambda h, p, y, x: 10 + h), tmp_path, monkeypatch)
    user.click("Add a layer")
    user.click("Flight route")
    wall = user.scene.layers[1]
    for name, text in {
        "Departure": "2024-03-01 02:00",
        "Speed (kt)": "360",
        "waypoint 0/Longitude": "0",
        "waypoint 0/Latitude": "30",
        "waypoint 0/Flight level": "100",
    }.items():
        user.type(name, text)
    seen = []
    user.drag(
        user.pixel(*wall.waypoints[1], top := user.scene.layout().top),
        user.pixel(0, 60, top),
        modifiers=["Control"],
        each=lambda: seen.append(user.session.legs[0][1]),
    )
    assert wall.waypoints == ((0, 30), (0, 60)) and len(set(seen)) == 2
    hours = np.radians(30) * RADIUS / (360 * 1852)
    assert user.session.legs == [
        ("A–B", "3,336", "300", "07:00", "100→350", f"+{(12 + hours / 2) * 3600 / 1852:.0f}")
    ]
    assert abs(wall.values().time.values[-1] - at(2 + hours)) < np.timedelta64(1, "ms")
    user.click("waypoint 0/Insert after")
    user.click("Save the plan")
    user.click("dialog/Save")
    assert ss.open_tracks("plan.ftml")["height"] / 30.48 == pytest.approx([100, 225, 350], abs=1)
    user.click("Picture")
    user.type("dialog/Name", "figures.pdf")
    assert (tmp_path / "figures.pdf").stat().st_size > 10_000 and not user.errors


def test_an_airstream_is_studied(tmp_path, monkeypatch):
    data = dataset(t=plane, u=10, v=0, w=lambda h, p, y, x: -1.5 * (y > 45) * (p > 200))
    user = viewer_of(data, tmp_path, monkeypatch)
    user.click(user.pixel(0, 30, 850), button=2)
    user.click("Start a parcel here")
    single = user.scene.layers[1].tracks
    assert (single["lon"][0], single["lat"][0], single["pressure"][0]) == pytest.approx(
        (0, 30, 850), abs=0.5
    )
    user.click("layer 0/Select")
    user.click("Air parcels")
    user.type("Hours (− back)", "12")
    user.click("Start on the selected layer")
    every = user.scene.layers[2].tracks
    user.type("Rise (hPa)", "500")
    user.click("Keep those")
    kept = user.scene.layers[2].tracks
    assert 0.3 * len(every) < len(kept) < 0.6 * len(every) and kept["lat"].min() > 45
    user.choose("Sample", "t")
    user.click("Mark crossings")
    user.click("Hang a curtain")
    assert user.scene.layers[2].color == "t" and user.scene.layers[3].track is not None
    for _ in range(4):
        user.press("z", "Control")
    assert user.scene.layers[2].tracks is every and not user.errors


def test_an_ensemble_is_summed_up(tmp_path, monkeypatch):
    members = [dataset(t=lambda h, p, y, x, n=n: 200 + y + n + 0 * x) for n in range(4)]
    user = viewer_of(
        xr.concat(members, xr.DataArray(range(4), dims="number", name="number")),
        tmp_path,
        monkeypatch,
    )
    level = user.scene.layers[0]
    user.choose("Ensemble", "probability above")
    user.type("Threshold, K", "250.5")
    assert level.values()["t_probability"].sel(lat=50).mean() == 75
    user.type("Spaghetti", "250")
    assert len(level.contours) == 4 and not user.errors


def test_the_panel_follows_parcels_that_end_in_the_middle_of_a_frame(tmp_path, monkeypatch):
    user = viewer_of(dataset(t=plane, u=10, v=0, w=0), tmp_path, monkeypatch)
    compute, show_scene, go = Run.compute, user.viewer.views.show, threading.Event()
    monkeypatch.setattr(Run, "compute", lambda *given: go.wait(60) and compute(*given))
    fields = user.session.data[0]
    layer = user.session.selected = user.scene.add(ss.Parcels(fields, lon=0, lat=40, pressure=500))

    def end_and_show(*given):
        go.set()
        layer.result()
        show_scene(*given)

    user.frame()
    assert "Stop" in user.viewer.widgets.places
    monkeypatch.setattr(user.viewer.views, "show", end_and_show)
    user.settle()
    assert "Save the tracks" in user.viewer.widgets.places
