"""Routes through a synthetic wind: their files, the command line, scene files and the viewer."""

import csv
import json
import threading
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from analytic import RADIUS, at, dataset, plane
from commands import run
from driving import Driver

import skyslice as ss
from skyslice.fields.field import Field
from skyslice.flat import pilots_sheet
from skyslice.flat.page_layout import width_of
from skyslice.flat.paper import paper_of
from skyslice.layers.sections import waypoints
from skyslice.tasks.patience import waiting
from skyslice.tracks.flying import wording

DEGREE = RADIUS * np.pi / 180
NORTH = [(0, 30), (0, 40), (0, 50)]
NAMES = ["=1+1", "<b>&$\\x$", "Ærø"]


@pytest.fixture(autouse=True)
def _within(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def forecast(name="forecast.nc", v=20, **options):
    dataset(t=plane, u=0, v=v, **options).to_netcdf(name)
    return ss.open_fields(name)


def route(points=NORTH, **options):
    return ss.Route(points, 300, **{"departure": at(1), "airspeed": 200, **options})


def minutes_of(flown):
    return (flown.arrival - flown.departure) / np.timedelta64(1, "m")


def rows_in(name):
    with Path(name).open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def test_numbers_are_written_as_pilots_write_them():
    assert (wording.latitude(48.0883), wording.longitude(11.28)) == ("N48°05.3'", "E011°16.8'")
    assert wording.latitude(-(47 + 59.96 / 60)) == "S48°00.0'"
    assert (wording.longitude(-1e-6), wording.longitude(190.5)) == ("E000°00.0'", "W169°30.0'")
    assert list(map(wording.direction, [0, 0.49, 0.5, 359.6, np.nan])) == [
        "360", "360", "001", "360", "",
    ]  # fmt: skip
    assert wording.duration(3590) == "1:00"
    assert wording.date_and_clock(np.datetime64("2024-12-31T23:59:45")) == ("2025-01-01", "00:00")


def test_the_sheet_as_a_table():
    flown = route(
        wind=forecast().wind, names=NAMES, comments=["", "@home", ""], holds=[0, 10, 0],
        drops="500km", title="-x",
    )  # fmt: skip
    ss.save_route(flown, "sheet.csv")
    first, second, third, *drops = rows_in("sheet.csv")
    assert [first["name"], second["comment"], first["notes"][:3]] == ["'=1+1", "'@home", "'-x"]
    leg = "leg_nm true_track true_heading wind_from wind_kt ground_speed_kt leg_time hold"
    assert " ".join(second[key] for key in leg.split()) == "600 360 360 180 39 428 1:24 0:10"
    assert (third["total_time"], third["time_utc"], third["name"]) == ("2:58", "03:58", "Ærø")
    assert [row["total_time"] for row in drops] == ["0:38", "1:16", "2:04", "2:42"]
    assert drops[0]["latitude"] == "N34°29.8'" and drops[0]["leg"].startswith("'=")


@pytest.mark.parametrize("size", ["A4 landscape", "one column"])
def test_a_long_sheet_has_every_row_once_and_within_its_margins(size):
    names = [f"P{k}" for k in range(59)] + ["W" * 60]
    flown = route(
        [(k / 5, 40 + k % 2) for k in range(60)], names=names, comments=["a b " * 60] * 60
    )
    pages = pilots_sheet.pages_of(replace(flown, title="Long"), paper := paper_of(size))
    texts = [line.text for page in pages for line, _, _ in page.texts]
    assert [text for text in texts if text in names] == names[:-1]
    assert texts.count("Waypoint") == len(pages) > 1
    for line, left, baseline in [each for page in pages for each in page.texts]:
        right = left + width_of(line.text, line.is_bold) * line.size / 72
        assert right <= paper.width - paper.margin + 1e-6 and baseline < paper.height - paper.margin


def test_the_sheet_is_an_item_of_a_page():
    flown = route(names=NAMES, drops="30min")
    wall = ss.VerticalSection(flown, forecast()["t"])
    ss.Page([wall, flown]).save("page.svg")
    texts = [
        "".join(each.itertext()) for each in ElementTree.parse("page.svg").findall(".//{*}text")
    ]
    assert {*NAMES, "N40°00.0' E000°00.0'", "Pressure (hPa)"} <= {*texts}
    assert texts.count("D6") == 2  # on the curtain, and on the sheet


@pytest.mark.parametrize("east", [170, 180, -190])
def test_map_formats_keep_names_as_text_and_cut_at_the_date_line(east):
    flown = route([(east, 0), (-170, 0), (160, 0)], names=NAMES, comments=["<i>", "", ""])
    for suffix in ("geojson", "kml", "gpx"):
        ss.save_route(flown, f"route.{suffix}")
    line, *points = json.loads(Path("route.geojson").read_text("utf-8"))["features"]
    assert [each["properties"]["name"] for each in points] == NAMES
    parts = [np.array(part)[:, 0] for part in line["geometry"]["coordinates"]]
    assert all(np.abs(lon).max() <= 180 and np.abs(np.diff(lon)).max() < 1 for lon in parts)
    assert sum(np.abs(np.diff(lon)).sum() for lon in parts) * DEGREE == pytest.approx(
        flown.distances[-1]
    )
    gpx, kml = ElementTree.parse("route.gpx"), ElementTree.parse("route.kml")
    assert [each.text for each in gpx.findall(".//{*}rtept/{*}name")] == NAMES
    assert all(-180 <= float(each.get("lon")) < 180 for each in gpx.findall(".//{*}rtept"))
    marks = kml.findall(".//{*}Folder/{*}Placemark")
    assert [each.findtext("{*}name") for each in marks] == NAMES
    assert marks[0].findtext("{*}description").endswith("&lt;i&gt;")


@pytest.mark.parametrize("suffix", ["pdf", "csv", "kml", "gpx", "geojson"])
def test_a_route_that_cannot_be_flown_leaves_no_file(suffix):
    with pytest.raises(ss.ArgumentError, match="cannot beat"):
        ss.save_route(route(wind=forecast(v=-201).wind), f"out.{suffix}")
    assert [path.name for path in Path().iterdir()] == ["forecast.nc"]


def test_the_command_line_writes_the_sheet():
    forecast()
    line = "legs forecast.nc --path 0,30/0,40/0,50 --flight-levels 300 --departure 2024-03-01T01"
    status, text, _ = run(f"{line} --airspeed 100,200m/s --holds 0,10,0 -o a.csv -o a.pdf")
    assert status == 0 and Path("a.pdf").read_bytes().startswith(b"%PDF") and "heading" in text
    assert [row["ground_speed_kt"] for row in rows_in("a.csv")] == ["", "233", "428"]
    assert "two speeds" in run(f"{line} --airspeed 200kt --mach 0.7").error
    assert "needs its unit" in run(f"{line} --mach 0.7 --climb-rate 8").error


def test_a_saved_plan_is_flown_through_another_forecast():
    fields, scene = forecast(), ss.Scene()
    flown = route(wind=fields.wind, airspeed=[200, 150], holds=[0, 10, 0], drops="1h")
    wall = scene.add(ss.VerticalSection(flown, fields["t"]))
    passed = (wall.values().time.values - at(1)) / np.timedelta64(1, "s")
    metres, leg = wall.values().distance.values, 10 * DEGREE
    later = metres > leg + 1
    assert passed == pytest.approx(
        np.where(later, leg / 220 + 600 + (metres - leg) / 170, metres / 220)
    )
    scene.save("plan.json")
    assert ss.load_scene("plan.json").layers[0].path.arrival == flown.arrival
    forecast("tomorrow.nc", v=-30, hours=(24, 30, 36))
    with pytest.warns(UserWarning, match="departure moves"):
        again = ss.load_scene("plan.json", "tomorrow.nc").layers[0].path
    assert again.departure == at(25) and again.drops == "1 h"
    assert minutes_of(again) == pytest.approx((leg / 170 + leg / 120) / 60 + 10)


def test_edits_keep_speeds_and_holds_with_their_legs():
    flown = route([*NORTH, (10, 50)], airspeed=[100, 150, 200], holds=[0, 5, 7, 0])
    wall = ss.VerticalSection(flown, forecast()["t"])
    waypoints.insert(wall, 2, (1, 45))
    waypoints.extend(wall, 20, 50)
    assert wall.path.airspeed == (100, 150, 150, 200, 200)
    assert wall.path.holds == (0, 5, 0, 7, 0, 0)
    waypoints.delete(wall, 1)
    waypoints.move(wall, {2: (2, 52)})
    assert (wall.path.airspeed, wall.path.holds) == ((100, 150, 200, 200), (0, 0, 7, 0, 0))


def test_the_viewer_goes_on_while_the_wind_is_read(monkeypatch):
    scene, fields = ss.Scene(), forecast()
    scene.add(ss.HorizontalSection(850, fields["t"]))
    wall = scene.add(ss.VerticalSection(route(airspeed=None, speed=200), fields["t"]))
    user, may_read, read = Driver(scene, (900, 1100)), threading.Event(), Field._read

    def held_back(field, *block):
        assert field.name == "t" or threading.current_thread() is not threading.main_thread()
        may_read.wait(30 * (field.name != "t"))
        return read(field, *block)

    user.session.selected = wall
    fresh = ss.open_fields(dataset(t=plane, u=0, v=lambda h, p, y, x: np.where(x > 10, -300, 20)))
    monkeypatch.setattr(Field, "_read", held_back)
    wall.path = route()
    with waiting(False):
        wall.path = replace(wall.path, wind=fresh.wind)
    user.frame()
    assert user.session.legs[0][2] == "93" and "being read" in str(
        user.session.viewpoint.graphics.caption
    )
    may_read.set()
    user.settle()
    assert user.session.legs[0][2] == "84" and not wall.flight_notices

    top, said = scene.layout().top, []
    user.drag(
        user.pixel(0, 50, top), user.pixel(30, 50, top), steps=2,
        each=lambda: said.extend(user.viewer.stage.readout),
    )  # fmt: skip
    assert wall.waypoints[2] == (0, 50) and "cannot beat the wind on leg 2" in " ".join(said)
    user.click("Speeds and holds")
    user.type("leg 1/Hold", "15")
    user.type("Drops every", "20 min")
    user.choose("Speed is", "Mach number")
    assert (wall.path.holds, wall.path.mach) == ((0, 15, 0), 0.66)
    user.click("Pilots' sheet")
    user.type("dialog/Name", "sheet.csv")
    assert rows_in("sheet.csv")[-1]["kind"] == "drop" and not user.errors


def test_a_wind_that_turns_out_too_strong_is_said_and_can_be_mended():
    scene, fields = ss.Scene(), forecast(v=-250)
    wall = scene.add(ss.VerticalSection(route(), fields["t"]))
    user = Driver(scene, (900, 1100))
    with waiting(False):
        wall.path = route(wind=ss.open_fields(dataset(u=0, v=-250)).wind)
    user.settle()
    with waiting(False):
        assert "cannot beat the wind on leg 1" in wall.flight_notices[0]
    user.type("Speed (kt)", "600")
    assert wall.path.airspeed == pytest.approx(600 * 1852 / 3600) and not wall.flight_notices
