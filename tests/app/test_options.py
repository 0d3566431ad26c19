"""Every option, with every kind of input and output, takes effect or is refused in one line."""

import dataclasses
import json
from pathlib import Path

import numpy as np
import pytest
from commands import ROUTE, run, write_inputs
from PIL import Image

import skyslice as ss
from skyslice.presets.request import Request

FLOWN = f"{ROUTE} --departure 2024-03-01T07"
OPTIONS = {  # by the request's name for each; none of the values is what an input has already
    "levels": "--level 700",
    "paths": "--path=-4,36/4,46",
    "fill": "--fill u",
    "minus": "--minus t",
    "over": "--over time",
    "amount": "--amount 6:running",
    "density": "--density share",
    "evolution": "--evolution pressure",
    "contours": "--contours u",
    "smooth": "--smooth 2",
    "isosurfaces": "--isosurface t:K:260",
    "volumes": "--volume t",
    "barbs": "--barbs",
    "arrows": "--arrows",
    "streambarbs": "--streambarbs",
    "orography": "--orography",
    "relief": "--relief",
    "overlays": "--overlay sites.csv",
    "poles": "--pole 2,41",
    "soundings": "--sounding 2,41",
    "sonde": "--sonde flight",
    "lift": "--lift mixed",
    "time_sections": "--time-section 2,41",
    "box": "--box",
    "editor": "--editor",
    "region": "--region=-4,4,36,44",
    "color": "--color red",
    "altitude_units": "--altitude-units ft",
    "day_first": "--day-first",
    "frame": "--frame GCRF",
    "hours": "--hours 2",
    "full_rate": "--full-rate",
    "time": "--time 2024-03-01T12",
    "member": "--member 4",
    "run": "--run 2024-03-01",
    "coefficients": "--coefficients L137",
    "winds": "--winds grid",
    "crs": "--crs EPSG:3413",
    "top": "--top 400",
    "vertical": "--vertical height",
    "world": "--world globe",
    "in_frame": "--in-frame inertial:Moon",
    "view": "--view 30,20",
    "title": "--title Hello",
    "along": "--along flight",
    "departure": "--departure 2024-03-01T09",
    "speed": "--speed 300kt",
    "airspeed": "--airspeed 300kt",
    "mach": "--mach 0.5",
    "climb_rate": "--climb-rate 2m/s",
    "holds": "--holds 30,0",
    "drops": "--drops 20min",
    "flight_levels": "--flight-levels 200",
    "sun": "--sun",
    "night": "--night",
    "satellites": "--satellite orbit",
    "comparisons": "--compare pressure=t",
    "freeze": "--freeze",
    "move_times": "--move-times",
    "measurement": "--measurement pressure",
    "statistic": "--statistic spread",
    "spaghetti": "--spaghetti t:K:260",
    "ascent": "--ascent 300",
    "through": "--through=-7,-5,39,41",
    "where": "--where ozone>60",
    "crossings": "--crossings",
    "marks": "--mark passes:0,40,-90",
    "distance_to": "--distance-to Moon",
    "ground_track": "--ground-track",
    "trail": "--trail 2",
    "tubes": "--tubes",
    "radius": "--radius 5km",
    "bodies": "--body Mars",
    "craft": "--craft",
    "mesh": "--mesh craft.obj:2",
    "attitude": "--attitude Sun",
    "axes": "--axes",
    "sensor": "--sensor 20:0,1,2",
    "shadows": "--shadows 270,45",
    "exaggeration": "--exaggeration 33",
    "ride": "--ride orbit",
    "look_at": "--look-at orbit",
    "distance": "--distance 50",
    "fov": "--fov 30",
}
OWN_OPTIONS = {
    "spacing": "--spacing 200",
    "isobaric": "--isobaric",
    "steady": "--steady",
    "all_members": "--all-members",
    "every": "--every 30",
    "seed_every": "--seed-every 90",
    "keep": "--keep none",
    "start": "--start 2024-03-01T02",
    "size": "--size 320x200",
    "fps": "--fps 5",
    "frames": "--frames 2",
    "orbit": "--orbit",
    "flat": "--flat",
}
SKY = "night satellites"
SAVED_VIEW = "crs top vertical world view title overlays poles box exaggeration fov"
VIEW = f"{SAVED_VIEW} {SKY} in_frame"
STYLE = "fill minus over contours smooth barbs arrows orography relief"
DIAGRAMS = "soundings time_sections"
MODEL = f"{VIEW} {STYLE} {DIAGRAMS} isosurfaces volumes levels paths along streambarbs region time"
CURTAIN = f"{VIEW} {STYLE} {DIAGRAMS} isosurfaces volumes levels paths color editor"
TUBES = "tubes radius shadows"
BESIDE_2D = f"{VIEW} {DIAGRAMS} minus over amount contours orography relief region time"
ON_MAP = "marks distance_to craft sensor"
FILTERS = "ascent through where"
SAVED = f"{SAVED_VIEW} soundings levels paths along time departure speed flight_levels freeze"
SAVED += " airspeed mach climb_rate holds drops editor sun night satellites"
PARCELS = "isobaric steady every start"
ON_TRACKS = "through member all_members spacing seed_every keep"
SETTLING = ("altitude_units", "day_first", "full_rate", "coefficients", "winds")
IDLE_AT_TIMES = ("freeze", "climb_rate")  # on a wall that is at one time; on a level route
TAKEN = {  # all others are refused, but for those that settle what these files do not leave open
    "render model -o out.json": MODEL,
    "render model --fill skin -o out.json": f"{BESIDE_2D} isosurfaces volumes",
    "render ensemble -o out.json": f"{MODEL} member statistic spaghetti",
    "render ensemble --fill t --statistic mean -o out.json": MODEL.replace(
        "fill", "spaghetti"
    ).replace(" smooth", ""),
    "render flights -o out.json": f"{VIEW} {FILTERS} evolution color trail {TUBES} {ON_MAP}",
    "render orbit -o out.json": "color hours world in_frame view title trail box tubes radius "
    "overlays crs "
    "marks distance_to ground_track bodies craft mesh attitude axes sensor poles ride look_at fov",
    "render plan.ftml -o out.json": f"{SAVED_VIEW} satellites color {TUBES}",
    "render model flights -o out.json": f"{MODEL} {FILTERS} density color trail crossings {TUBES} "
    f"{ON_MAP} evolution",
    "render model --along flight -o out.json": f"{CURTAIN} sun freeze craft sensor",
    "render model --along plan.ftml -o out.json": f"{CURTAIN} time",
    "render scene.json -o out.json": SAVED,
    "render scene.json later -o out.json": f"{SAVED} move_times",
    "render scene.json flights -o out.json": f"{SAVED} {FILTERS} color trail crossings {TUBES} "
    + ON_MAP,
    "sample ensemble flights --fields t -o out.csv": f"{FILTERS} time member sun",
    f"sample model {FLOWN} --fields t -o out.csv": "time holds sun",
    "parcels model --point 0,40,500 --hours 3 -o out.csv": PARCELS,
    "parcels ensemble flights --hours 3 -o out.csv": f"{PARCELS} {ON_TRACKS}",
    f"legs ensemble {FLOWN} -o out.ftml": "time member holds drops",
    "info model flights": "",
    "demo -o out.nc": "",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("inputs"))
        write_inputs()
        Path("sites.csv").write_text("name,lon,lat\nSite,2,41\n")
        Path("craft.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    return folder


@pytest.fixture(autouse=True)
def _within(folder, monkeypatch):
    monkeypatch.chdir(folder)


def outcome(line):
    """Return all that a command prints and writes; or None if it refuses, as it should."""
    for old in Path().glob("out*"):
        old.unlink()
    status, out, error = run(line)
    written = {path.name: path.read_bytes() for path in Path().glob("out*")}
    if status:
        assert status in (1, 2) and (out, written, error.count("\n")) == ("", {}, 1), line
        return None
    return out, written


def refusal(line):
    assert outcome(line) is None, line
    return run(line).error


def test_the_table_has_every_option():
    names = {each.name for each in dataclasses.fields(Request)}
    assert names - OPTIONS.keys() == {"record", "track_options", "scheduler"}


@pytest.mark.parametrize("line", TAKEN)
def test_an_option_changes_the_output_or_is_refused(line):
    plain, taken = outcome(line), set()
    assert plain
    for name, option in (OPTIONS | OWN_OPTIONS).items():
        if option.split()[0] not in line and (changed := outcome(f"{line} {option}")):
            if name in SETTLING or (name in IDLE_AT_TIMES and changed == plain):
                continue
            assert changed != plain, option
            taken.add(name)
    assert taken == set(TAKEN[line].split())


@pytest.mark.parametrize(
    ("line", "option"),
    [
        ("model --along flight --flat", "--color pressure"),
        ("model flights --flat", "--color red"),
        ("model --path=-4,36/4,46 --flat", "--top 400"),
        ("model --along flight", "--color red"),
        ("flights", "--time 2024-03-01T04"),
    ],
)
def test_an_option_changes_the_picture(line, option):
    line = f"render {line} --size 720x480 -o out.png"
    plain, changed = outcome(line), outcome(f"{line} {option}")
    assert plain and changed and plain != changed


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("model orbit --flat -o out.png", "orbit would be left out"),
        ("model orbit -o out.pdf", "orbit would be left out"),
        ("scene.json orbit --world globe -o out.svg", "--world has no effect"),
        ("model --3d -o out.png", "--3d has no effect"),
        ("flights --trail 2 -o out.pdf", "--trail has no effect"),
        ("model --view 0,30 -o out.pdf", "--view has no effect"),
        ("model --orography -o out.svg", "--orography has no effect"),
        ("model flights --trail 2 --flat -o out.png", "--trail has no effect"),
        ("model flights --crossings -o out.pdf", "only a cross-section"),
        ("model flights --path=-4,36/4,46 --color red -o out.pdf", "only a map"),
        ("model --path=-4,36/4,46 --crs EPSG:3413 -o out.pdf", "only a map"),
        ("model --top 400 -o out.pdf", "only a cross-section"),
        ("model --top 400 -o out.png", "straight above"),
        ("model --time 2024-03-01T06 -o out.mp4", "goes through all the times"),
        ("model --time 2024-03-01T06 -o out{time}.png", "goes through all the times"),
        ("model --along flight -o out{time}.png", "Nothing in this scene changes"),
        ("flights -o out{time}.png", "Nothing in this scene changes"),
        ("flights --time 2024-03-02 -o out.png", "outside the tracks' times"),
        ("model -o out{time}.mp4", "would be one file"),
        ("model -o out{n}.json", "would be one file"),
        ("model --fps 5 -o out{n}.png", "takes no fps"),
        ("model --orbit -o out{n}.pdf", "--orbit"),
        ("model --flat --orbit -o out.gif", "--orbit"),
        ("model --fill t:K:5 -o out.png", "no step"),
        ("model --fill t --fill u -o out.png", "given twice"),
        ("model -o out.png -o out.pdf", "given twice"),
        ("model --region= -o out.png", "is empty"),
    ],
)
def test_what_an_output_would_not_show_is_refused(line, words):
    assert words in refusal(f"render {line}")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("serve model --trail 3", "--trail has no effect"),
        ("serve --level 500", "--level has no effect"),
        ("serve model --port 70000", "--port"),
        ("demo --mission --world globe -o out.png", "--world has no effect"),
        ("demo --world globe -o out.nc", "--world has no effect"),
        ("sample scene.json flight --fields t -o out.csv", "is a saved scene"),
        ("sample model flight --fields , -o out.csv", "--fields takes"),
        ("parcels ensemble flight --member 4 --all-members -o out.csv", "not both"),
        ("parcels model --point 0,40,500 --start 2024-03-01T12 -o out.csv", "No parcel moved"),
        ("render model", "--output"),
        ("draw model", "No such command"),
    ],
)
def test_other_commands_refuse_too(line, words):
    assert words in refusal(line)


def test_no_bad_value_gives_a_traceback(random):
    values = ["x", "nan", "-1", "1e400", "1,2", "nan,nan", "0,95/3,4", ":", "t:zz", "\x1b[2J\n"]
    values += ["9" * 30, "2024-02-30", "0kt", "above:nan", "600/-1", "time>3", "t<1zz", "."]
    line = f"render ensemble flights {FLOWN} --level 500 -o out.json"
    refused = 0
    for option in (each.replace("=", " ").split() for each in OPTIONS.values()):
        if len(option) == 2 and option[0] not in line:
            for value in random.choice(values, 4, replace=False):
                refused += outcome([*line.split(), f"{option[0]}={value}"]) is None
    assert refused > 80


@pytest.mark.parametrize("name", ["a.png", "a{time}.png", "a.pdf", "a{n}.svg", "a.gif", "a.json"])
def test_saving_refuses_the_arguments_that_it_would_not_use(name, tmp_path):
    scene = ss.load_scene("scene.json")
    arguments = {"size": (320, 320), "pixel_ratio": 2, "flat": True, "fps": 3, "frames": 2}
    arguments |= {"camera": "orbit", "times": [scene.time], "colour": "red"}
    taken = {
        "a.png": "size pixel_ratio flat",
        "a{time}.png": "size pixel_ratio flat frames camera times",
        "a.pdf": "size flat",
        "a{n}.svg": "size flat frames times",
        "a.gif": "size pixel_ratio flat fps frames camera times",
        "a.json": "",
    }
    for argument in arguments.keys() - taken[name].split():
        with pytest.raises(ss.ArgumentError, match=f"takes no {argument}="):
            scene.save(tmp_path / name, **{argument: arguments[argument]})
    assert not list(tmp_path.iterdir())


def test_flat_figures_are_written_for_each_time_on_one_scale():
    _, written = outcome("render model --fill u:kt --flat --size 500x400 -o out-{time}.png")
    assert sorted(written) == [f"out-20240301T{hour}00.png" for hour in ("00", "06", "12")]
    middles, bars = set(), set()
    for name in written:
        with Image.open(name) as picture:
            pixels = np.array(picture.convert("RGB"))
        height, width, _ = pixels.shape
        middles.add(tuple(np.median(pixels[height // 2, width // 4 : width // 2], axis=0)))
        bars.add(pixels[height // 3 :, -width // 6 :].tobytes())
    assert (len(middles), len(bars)) == (3, 1)  # u is 10, 11 and 12 m/s
    _, written = outcome("render model --frames 2 -o out{n}.svg")
    assert b"2024-03-01 12:00" in written["out0001.svg"] and len(written) == 2


def test_reading_options_take_effect_where_a_file_leaves_room():
    Path("bare").write_text("time,lon,lat,altitude\n01/02/2024 10:00,0,40,1000\n")
    Path("stated").write_text("lon,lat,altitude_ft\n0,40,1000\n")
    described = json.loads(run("info bare --altitude-units ft --day-first --json").out)
    assert "2024-02-01" in str(described["inputs"])
    assert "would be overruled" in refusal("info stated --altitude-units m")
    assert run("info stated bare flights --altitude-units m --day-first").status == 0


@pytest.mark.parametrize(
    ("line", "options"),
    [
        ("info flights", "--day-first --altitude-units ft --full-rate"),
        ("info plan.ftml", "--month-first --altitude-units ft"),
        ("info orbit", "--frame TEME"),
        ("sample model flight --fields t -o out.csv", "--winds grid --coefficients L137"),
        ("render model --along plan.ftml -o out.json", "--freeze"),
        ("render model --path=-4,36/4,46 --flat --size 720x480 -o out.png", "--view side"),
        ("render model --flat --size 720x480 -o out.png", "--view top"),
    ],
)
def test_an_option_that_the_inputs_do_not_contradict_is_accepted(line, options):
    plain = outcome(line)
    assert plain and outcome(f"{line} {options}") == plain


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("model --day-first", "needs a track file"),
        ("flights --winds grid", "needs a model file"),
        ("flights --frame GCRF", "x, y and z"),
        ("orbit --frame ITRF", "overruled: orbit is in TEME"),
        ("plan.ftml flights --altitude-units m", "overruled: plan.ftml"),
    ],
)
def test_a_reading_option_needs_an_input_of_its_kind_that_agrees(line, words):
    assert words in refusal(f"info {line}")


def test_a_members_parcels_are_picked():
    line = "parcels ensemble --point 0,40,500 --hours 3 --all-members -o members.nc"
    assert run(line).status == run("render members.nc --member 4 -o out.json").status == 0
    assert set(ss.load_scene("out.json").layers[0].tracks["member"]) == {4}
    assert "Its members: 3, 4" in refusal("render members.nc --member 5 -o out.json")
