"""Sections on the surface where a field has a value, or at a height. All data are synthetic."""

import pickle

import numpy as np
import pytest
import xarray as xr
from internals import bars_of, caption_of, gpu_values
from numpy.testing import assert_allclose
from pictures import rgb

import skyslice as ss

LON, LAT = np.arange(0.0, 21), np.arange(40.0, 56)
SIZE = 400, 300
RADIUS = 6371e3


def fields_of(pressures, surface=None, hours=(0,), **variables):
    """Each variable is its units, and values that broadcast to (time, level, lat, lon)."""
    shape = len(hours), len(pressures), len(LAT), len(LON)
    data = xr.Dataset(
        {
            name: (("time", "level", "lat", "lon"), np.broadcast_to(values, shape), {"units": unit})
            for name, (unit, values) in variables.items()
        },
        {
            "time": np.datetime64("2024-01-15") + np.array(hours).astype("timedelta64[h]"),
            "level": ("level", np.array(pressures, float), {"units": "hPa"}),
            "lat": ("lat", LAT, {"units": "degrees_north"}),
            "lon": ("lon", LON, {"units": "degrees_east"}),
        },
    )
    if "gh" in data:
        data["gh"].attrs["standard_name"] = "geopotential_height"
    return ss.open_fields(data)


def column(values):
    return np.array(values, float)[:, None, None]


def on_both(section, **options):
    """Return its values as the CPU finds them, after holding the GPU's to those."""
    scene = ss.Scene(**options)
    scene.add(section)
    scene.draw(SIZE)
    values = section.values()
    for field in section.fields[:-1]:
        assert_allclose(gpu_values(scene, section, field), values[field.name], rtol=3e-5, atol=1e-9)
    assert_allclose(gpu_values(scene, section, section.fields[-1]) / 100, values["pressure"], 1e-5)
    return values


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(("crossing", "expected"), [("highest", 771.4), ("lowest", 897.3)])
def test_a_folded_isentrope_is_cut_at_its_highest_or_its_lowest(order, crossing, expected):
    pressures, theta = [1000, 850, 700, 500, 300], [304, 298, 302, 315, 330]
    theta = fields_of(pressures[::order], theta=("K", column(theta[::order])))["theta"]
    values = on_both(ss.HorizontalSection(fill=theta, on=(theta, 300), crossing=crossing))
    assert_allclose(values["pressure"], expected, atol=0.05)
    assert_allclose(values["theta"], 300, atol=1e-3)


def test_the_tropopause_is_not_a_pocket_near_the_top():
    values = 1e-6 * column([0.3, 0.6, 1, 4, 20, 1, 40])
    pv = fields_of([850, 500, 300, 200, 50, 5, 1], pv=("K m2 kg-1 s-1", -values))["pv"]
    section = ss.HorizontalSection(fill=pv, on=(abs(pv), 2e-6))
    assert_allclose(on_both(section)["pressure"], 300 * (2 / 3) ** (1 / 3), rtol=1e-5)
    section.top = 0.5
    assert_allclose(section.values()["pressure"], 5 * 0.2 ** (1 / 39), rtol=1e-5)


def first_crossing(pressures, values, wanted, top):
    for k in range(len(values) - 1):
        a, b = values[k : k + 2]
        if min(a, b) <= wanted <= max(a, b) and not np.isnan(a + b):
            found = pressures[k] * (pressures[k + 1] / pressures[k]) ** ((wanted - a) / (b - a))
            if found >= top:
                return found
    return np.nan


@pytest.mark.parametrize("crossing", ["highest", "lowest"])
def test_random_columns_with_gaps_match_a_search_in_float64(crossing):
    random, pressures = np.random.default_rng(1), np.geomspace(50, 1000, 7)
    f, g = random.normal(size=(2, 7, len(LAT), len(LON))).astype(np.float32)
    f[random.random(f.shape) < 0.15] = np.nan
    fields = fields_of(pressures, f=("1", f), g=("1", g + 10))
    section = ss.HorizontalSection(
        fill=fields["g"], on=(fields["f"], 0.75), crossing=crossing, top=90
    )
    values, way = on_both(section), 1 if crossing == "highest" else -1
    expected = np.apply_along_axis(
        lambda own: first_crossing(pressures[::way], own[::way].astype(float), 0.75, 90), 0, f
    )
    assert 0.1 < np.isnan(expected).mean() < 0.6
    assert_allclose(values["pressure"], expected, rtol=1e-5)
    for row, place in np.argwhere(~np.isnan(expected))[::9]:
        wanted = np.interp(np.log(expected[row, place]), np.log(pressures), g[:, row, place] + 10)
        assert values["g"][row, place] == pytest.approx(wanted, abs=1e-3)


def test_on_model_levels_it_lies_where_sample_gives_the_value_and_not_under_ground():
    fields = ss.demo_fields(2.5, 20, days=0)
    section = ss.HorizontalSection(fill=fields["t"], on=(fields["theta"], 290))
    values = on_both(section, world=ss.Globe())
    places = values["lon"].values, values["lat"].values[:, None], values["pressure"].values
    known = ~np.isnan(places[2])
    assert 0.2 < known.mean() < 0.9
    assert_allclose(fields["theta"].sample(*places)[known], 290, atol=2e-3)
    assert_allclose(fields["t"].sample(*places), values["t"], atol=2e-3)


def scale_height_model(**options):
    """Its scale height grows eastward, and `f` is ln p."""
    pressures, scale = np.array([1000, 850, 700, 500, 300.0]), 7000 + 50 * LON
    log = np.log(column(pressures))
    gh = scale * (np.log(1000) - log)
    return fields_of(pressures, gh=("m", gh), f=("1", log), **options), scale


def test_a_height_is_geometric_and_found_through_the_model():
    fields, scale = scale_height_model()
    expected = np.log(1000) - 3000 * RADIUS / (RADIUS + 3000) / scale + 0 * LAT[:, None]
    values = on_both(ss.HorizontalSection(fill=fields["f"], height=3000))
    assert_allclose(values["f"], expected, atol=3e-6)
    assert_allclose(fields["f"].sample(LON, LAT[:, None], height=3000), expected, atol=3e-6)
    assert np.isnan(fields["f"].sample([5, 5, 50], 45, height=[-100, 20_000, 3000])).all()


def test_no_standard_atmosphere_stands_in_for_heights():
    f = fields_of([1000, 500], f=("1", 1))["f"]
    with pytest.raises(ss.ArgumentError, match="gives no heights"):
        ss.HorizontalSection(fill=f, height=3000)
    with pytest.raises(ss.ArgumentError, match="gives no heights"):
        f.sample(5, 45, height=3000)


def test_one_place_takes_over_from_another_and_a_refused_one_changes_nothing():
    fields, _ = scale_height_model()
    section = ss.HorizontalSection(500, fields["f"])
    section.height = 3000
    assert (section.pressure, section.on, section.height) == (None, None, 3000)
    section.on = fields["gh"], 2000
    section.contours = fields["gh"].pressure
    with pytest.raises(ss.ArgumentError, match="only on a surface"):
        section.pressure = 500
    assert (section.pressure, section.on[1], section.height) == (None, 2000, None)
    with pytest.raises(ss.ArgumentError, match="one of pressure"):
        ss.HorizontalSection(500, fields["f"], height=3000)


def test_it_follows_the_time_of_its_own_field_and_keeps_its_colour_scale():
    pressures, hours = np.array([1000, 700, 400.0]), np.array([0, 6])
    log = np.log(column(pressures))
    fields = fields_of(
        pressures,
        hours=hours,
        f=("1", log),
        g=("1", log + 0.01 * LON + hours[:, None, None, None] / 600),
    )
    scene = ss.Scene()
    f = fields["f"].sel(time=fields["f"].times[0])
    section = scene.add(ss.HorizontalSection(fill=f, on=(fields["g"], 6.6)))
    scales = []
    for time, shift in zip(f.times, (0, 0.01), strict=True):
        scene.time = time
        scene.draw(SIZE)
        assert_allclose(gpu_values(scene, section, f)[0], 6.6 - 0.01 * LON - shift, atol=1e-5)
        scales.append(bars_of(scene)[0].scale)
    assert scales[0] is scales[1]


def test_it_is_drawn_at_its_own_pressure_in_the_colour_of_that():
    fields, scale = scale_height_model()
    fill = ss.Fill(fields["f"].pressure, ["red", "blue"], [600, 670, 700])
    scene = ss.Scene(ss.Map(basemap=False), annotations=False)
    scene.add(ss.HorizontalSection(fill=fill, on=(fields["gh"], 3000)))
    picture = rgb(scene, SIZE)
    for index, color in ((2, [255, 0, 0]), (18, [0, 0, 255])):
        x, y = scene.project(scene.position(LON[index], 47.3, 1000 * np.exp(-3000 / scale[index])))
        assert picture[int(y), int(x)].tolist() == color


def test_seeds_lie_on_it_and_tracks_cross_it():
    fields, _ = scale_height_model()
    section = ss.HorizontalSection(fill=fields["f"], on=(fields["gh"], 3000))
    seeds = section.seeds(300e3)
    assert_allclose(seeds["pressure"], 1000 * np.exp(-3000 / (7000 + 50 * seeds["lon"])), rtol=1e-4)
    times = np.datetime64("2024-01-15") + np.arange(3).astype("timedelta64[h]")
    rising = ss.Tracks.from_arrays(
        times, lon=[10, 10, 30], lat=[45, 45, 45], pressure=[900, 400, 900]
    )
    assert_allclose(section.crossings(rising)["pressure"], [1000 * np.exp(-0.4)], rtol=1e-5)


def test_it_is_saved_pickled_and_printed(tmp_path):
    fields = ss.demo_fields(5, 10, days=0, region=(-60, 30, 30, 70))
    theta, scene = fields["theta"], ss.Scene()
    scene.add(
        ss.HorizontalSection(
            None,
            fields["pv"],
            theta.pressure,
            fields.wind,
            on=(theta, 320),
            streambarbs=fields.wind,
        )
    )
    scene.save(tmp_path / "scene.json")
    assert np.array_equal(
        ss.load_scene(tmp_path / "scene.json").snapshot(SIZE), scene.snapshot(SIZE)
    )
    assert pickle.loads(pickle.dumps(theta.pressure)).units == "hPa"
    assert "on the 320 K isentrope" in caption_of(scene).title
    assert scene.layers[0].plot().collections


def test_a_drag_uploads_no_field_and_no_coast():
    fields, scene = ss.demo_fields(2.5, 10, days=0), ss.Scene()
    section = scene.add(ss.HorizontalSection(fill=fields["t"], on=(fields["theta"], 320)))
    scene.draw(SIZE)
    scene.camera.hold()
    section.on = fields["theta"], 321
    stats = scene.draw(SIZE)
    assert stats.sections_sampled == 1 and stats.uploaded_bytes < 50_000
