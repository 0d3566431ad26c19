"""The table of quantities, and smoothed contours. All data are synthetic."""

import numpy as np
import pytest
import xarray as xr
from internals import bars_of, caption_of, graphics_of
from mesh_fields import fields_on, mesh_of
from scipy.ndimage import gaussian_filter

import skyslice as ss
from skyslice.fields.cutting import cut_values
from skyslice.fields.smoothing import smoothed
from skyslice.scene.charts import lookup

LON, LAT, LEVELS = np.arange(-20.0, 21), np.arange(30.0, 61), [850.0, 500, 300]
EAST = np.broadcast_to(np.linspace(0, 1, len(LON)), (len(LEVELS), len(LAT), len(LON)))
LAPSE = np.array([280.0, 250, 225])[:, None, None]


def field_of(values, name="t", units="K", lon=LON, **attributes):
    coords = {
        "level": ("level", LEVELS, {"units": "hPa"}),
        "lat": ("lat", LAT, {"units": "degrees_north"}),
        "lon": ("lon", lon, {"units": "degrees_east"}),
    }
    variable = tuple(coords), values, {"units": units, **attributes}
    return ss.open_fields(xr.Dataset({name: variable}, coords))[name]


def scene_with(*layers):
    scene = ss.Scene()
    for layer in layers:
        scene.add(layer)
    return scene


def bar_of(fill, *pressures):
    sections = [ss.HorizontalSection(each, fill) for each in pressures or [500]]
    (bar,) = bars_of(scene_with(*sections))
    return bar


def test_temperature_has_one_scale_in_celsius_whatever_the_file():
    cold = bar_of(field_of(LAPSE + 3 * EAST - 15))
    warm = bar_of(field_of(LAPSE + 15 * EAST - 273.15, "ta", "degC", long_name="Temp."))
    assert cold.scale == warm.scale and cold.name == warm.name == "Temperature"
    assert cold.units == "°C" and cold.scale.band_width == 2


def test_given_levels_and_arithmetic_stay_in_the_files_units():
    t = field_of(LAPSE + 10 * EAST, standard_name="air_temperature")
    given = bar_of(ss.Fill(t, levels=[250, 255, 260]))
    assert (given.units, given.scale.levels) == ("K", (250, 255, 260))
    assert bar_of(t.to("K")).units == "K"
    assert ss.Fill(ss.demo_fields(5, 10)["t"].sum("time")).display.units == "K"
    by_hand = bar_of(t - 273.15).scale.levels
    assert -25 < by_hand[0] <= -23.15 and -13.15 <= by_hand[-1] < -12


def test_sections_at_two_heights_share_a_bar_that_holds_both():
    bar = bar_of(field_of(LAPSE + 10 * EAST), 850, 300)
    assert bar.scale.levels[0] <= 225 - 273.15 and bar.scale.levels[-1] >= 290 - 273.15
    assert bar.ends == (False, False)


def test_values_far_from_the_tables_levels_get_round_ones():
    levels = bar_of(field_of(150 + 20 * EAST)).scale.levels
    assert (levels[0], levels[-1]) == (-124, -103)


@pytest.mark.parametrize("long_name", ["Temperature anomaly", "Dewpoint depression"])
def test_a_difference_is_centred_on_zero_and_keeps_its_kelvins(long_name):
    bar = bar_of(field_of(8 * EAST - 2, long_name=long_name))
    assert (bar.name, bar.units) == (long_name, "K")
    assert bar.scale.levels[0] == -bar.scale.levels[-1] == -6
    assert bar.scale.color_of(0.01)[:3].min() > 225


@pytest.mark.parametrize(
    ("name", "units", "most", "title"),
    [
        ("tp", "m", 0.03, "Precipitation"),
        ("clwc", "kg kg-1", 1e-3, "Cloud water"),
        ("cc", "(0 - 1)", 1, "Cloud cover"),
        ("DBZH", "dBZ", 55, "Reflectivity"),
    ],
)
def test_what_is_patchy_is_clear_where_there_is_none(name, units, most, title):
    bar = bar_of(field_of(most * EAST, name, units))
    assert bar.name == title and bar.scale.color_of([0, bar.scale.levels[-1]])[:, 3].tolist() == [
        0,
        255,
    ]


def test_a_user_extends_the_table(monkeypatch):
    ash = field_of(7e-3 * EAST, "ash_conc", "g m-3")
    assert ss.chart_style(ash) is None and bar_of(ash).name == "Ash conc"
    monkeypatch.setattr(lookup, "_registered", [])
    levels = {850: [1, 5, 10], 300: [0.2, 2, 4, 10]}
    style = ss.ChartStyle("Volcanic ash", "ash_conc", units="mg m-3", cmap="Reds", levels=levels)
    try:
        assert ss.register_chart_style(style) is ss.chart_style(ash)
        bar = bar_of(ash, 300)
        assert (bar.name, bar.units, bar.scale.cmap) == ("Volcanic ash", "mg m⁻³", "Reds")
        assert bar.scale.levels == (0.2, 2, 4, 10) and bar_of(ash, 850).scale.levels == (1, 5, 10)
    finally:
        lookup._row_for.cache_clear()


@pytest.mark.parametrize(
    "options", [{"names": ()}, {"words": "("}, {"levels": [1]}, {"interval": {-5: 1}}, {"names": 3}]
)
def test_a_bad_style_is_refused(options):
    with pytest.raises(ss.ArgumentError):
        ss.ChartStyle("Ash", **{"names": "ash"} | options)


def drawn_and_printed(section):
    """Return the values that contours are traced from on the GPU, and on paper."""
    scene = scene_with(section)
    assert "smoothed over 1.5 grid steps" in " ".join(caption_of(scene).lines)
    surfaces = graphics_of(scene).layers[section].surfaces
    (surface,) = [surfaces[sheet] for sheet in surfaces if sheet.smoothing]
    rough = cut_values(surface.samples.sampling)
    return surface.samples.read().values, smoothed(rough, 1.5).values


def test_smoothing_is_a_gaussian_and_leaves_the_values():
    noisy = LAPSE + np.random.default_rng(1).normal(size=EAST.shape)
    level = ss.HorizontalSection(500, contours=ss.Contours(field_of(noisy), smooth=1.5))
    expected = gaussian_filter(noisy[1], 1.5, radius=5)
    for values in drawn_and_printed(level):
        assert values[5:-5, 5:-5] == pytest.approx(expected[5:-5, 5:-5], abs=1e-3)
    assert level.values()["t"].values == pytest.approx(noisy[1], abs=1e-3)


def test_smoothing_keeps_a_slope_up_to_edges_and_holes():
    sloped = LAPSE + 30 * EAST + LAT[:, None]
    sloped[:, 10:14, 8:20] = np.nan
    level = ss.HorizontalSection(500, contours=ss.Contours(field_of(sloped), smooth=1.5))
    for values in drawn_and_printed(level):
        np.testing.assert_allclose(values, sloped[1], atol=1e-3)


@pytest.mark.parametrize("kind", ["global", "wall", "mesh"])
def test_the_gpu_and_paper_smooth_alike(kind):
    random = np.random.default_rng(2)
    t = field_of(LAPSE + random.normal(size=EAST.shape), lon=np.arange(41) * 360 / 41)
    if kind == "mesh":
        t = fields_on(mesh_of("healpix"), t=lambda h, p, y, x: 250 + np.sin(99 * x * y))["t"]
    lines = ss.Contours(t, smooth=1.5)
    section = ss.HorizontalSection(500, contours=lines)
    if kind == "wall":
        section = ss.VerticalSection([(10, 35), (120, 40)], contours=lines)
    drawn, printed = drawn_and_printed(section)
    np.testing.assert_allclose(drawn, printed, atol=2e-3)
    rough = np.atleast_2d(section.values()["t"])
    assert np.nanstd(np.diff(drawn)) < 0.6 * np.nanstd(np.diff(rough))


def test_tracks_take_the_tables_names_and_units_and_centre_what_is_signed():
    track = ss.Tracks.from_arrays(lon=[-10, 0, 10], lat=[40, 45, 50], pressure=[850, 500, 300])
    t, omega = field_of(LAPSE + 0 * EAST), field_of(4 * EAST - 1.5, "omega", "Pa s-1")
    track = track.sample(t, omega)
    warmth, rising = bars_of(
        scene_with(ss.Trajectories(track, "t"), ss.Trajectories(track, "omega"))
    )
    assert (warmth.name, warmth.units) == ("Temperature", "°C")
    assert warmth.scale.levels == pytest.approx((225 - 273.15, 280 - 273.15))
    assert rising.name == "Vertical velocity" and rising.scale.levels == pytest.approx((-1.5, 1.5))
