"""Dashes, bold lines, labels, transfer functions and projections."""

import contourpy
import numpy as np
import pytest
from internals import contents_of, graphics_of, renderers_of, texts_of
from pictures import from_above, pixel_of, rgb
from synthetic_data import LAT, LON, plane

import skyslice as ss
from skyslice.base.geodesy import direction
from skyslice.render import labels
from skyslice.scene.layouts import raised

SIZE = (700, 560)
FINE = np.linspace(0, 10, 81), np.linspace(40, 48, 65)


def redness(picture):
    return np.clip(picture[..., 0] - picture[..., 2], 0, 255) / 255


def chart(*layers):
    scene = from_above(*layers, title="")
    scene.annotations = True
    return scene


def labels_of(scene, layer=0):
    """Return the chosen labels, and their pixels as x + iy."""
    scene.snapshot(SIZE)
    (renderer,) = renderers_of(scene, scene.layers[layer], labels.LabelRenderer)
    chosen = contents_of(renderer.chosen, labels._LABEL)
    chosen = chosen[chosen["score"] > 0]
    return chosen, scene.project(chosen["position"].astype(float), SIZE) @ [1, 1j]


def test_negative_lines_are_dashed_and_every_nth_is_bold():
    style = ss.Contours(plane(LON - 5), interval=1, color="red", width=2, negative="--", bold=3)
    scene = from_above(ss.HorizontalSection(700, contours=style))
    picture = redness(rgb(scene, SIZE))
    x = scene.project(scene.position(np.arange(1, 10), 44, 700), SIZE)[:, 0].astype(int)
    widths = [picture[100:460, each - 6 : each + 7].sum(axis=1).mean() for each in x]
    expected = np.array([2, 4, 2, 2, 4, 2, 2, 4, 2]) * np.where(np.arange(9) < 4, 10 / 16, 1)
    np.testing.assert_allclose(widths, expected, rtol=0.1)


def test_dashes_are_even_all_round_a_closed_line():
    t = plane(np.hypot((FINE[0] - 5) * np.cos(np.radians(44)), FINE[1][:, None] - 44), *FINE)
    scene = from_above(
        ss.HorizontalSection(700, contours=ss.Contours(t, [3], color="red", width=3, dashes="--"))
    )
    turn = np.linspace(0, 2 * np.pi, 6000)
    places = 5 + 3 * np.cos(turn) / np.cos(np.radians(44)), 44 + 3 * np.sin(turn)
    lit = pixel_of(scene, redness(rgb(scene, SIZE)), *places, 700) > 0.5
    periods = np.diff(np.flatnonzero(np.diff(lit.astype(int)) == 1))
    assert len(periods) > 30
    assert np.mean(abs(periods / np.median(periods) - 1) < 0.15) > 0.9


def test_one_scale_serves_lines_and_fills_in_display_units():
    t, scale = (
        plane(273.15 + LON),
        ss.ColorScale([2, 4, 8], ["red", "blue"], under="none", over="lime"),
    )
    filled, lines = (
        ss.Fill(t, scale, units="°C"),
        ss.Contours(t, [3, 6], color=scale, width=5, units="°C"),
    )
    scene = from_above(level := ss.HorizontalSection(700, filled))
    ground, *colors = pixel_of(scene, rgb(scene, SIZE), np.array([1, 3, 6, 9]), 44, 700).tolist()
    assert colors == [[255, 0, 0], [0, 0, 255], [0, 255, 0]]
    assert level.values()["t"].max() == pytest.approx(283.15)
    level.contours, level.fill = lines, None
    assert pixel_of(scene, rgb(scene, SIZE), np.array([1, 3, 6]), 44, 700).tolist() == [
        ground,
        *colors[:2],
    ]


def test_continuous_logarithmic_and_translucent_scales():
    lon = np.array([1.0, 5, 9])
    fill = ss.Fill(plane(10 ** (LON / 5)), "gray", [1, 100], continuous=True, log=True)
    scene = from_above(level := ss.HorizontalSection(700, fill))
    np.testing.assert_allclose(
        pixel_of(scene, rgb(scene, SIZE), lon, 44, 700)[:, 0], 25.5 * lon, atol=2
    )
    level.fill = ss.Fill(plane(LON), ["black"], [0, 10], continuous=True, opacity={0: 0, 10: 1})
    found = pixel_of(scene, rgb(scene, SIZE), lon, 44, 700)[:, 0]
    np.testing.assert_allclose(found, 255 * scene.theme.sea[0] * (1 - lon / 10), atol=2)


def test_default_scales_suit_the_quantity_and_hold_still_in_time():
    fields = ss.demo_fields(2.5, 20, days=2, region=(-60, 30, 30, 70))
    scene, seen = ss.Scene(), []
    scene.add(ss.HorizontalSection(500, fields["t"], fields["z"]))
    scene.add(ss.HorizontalSection(300, fields["v"]))
    for time in fields["t"].times:
        scene.time = time
        scene.draw((64, 64))
        seen.append(tuple(bar.scale for bar in graphics_of(scene).bars))
    assert len(set(seen)) <= 2
    low, zero, high = seen[0][1].color_of([-15, 0.1, 15]).astype(int)
    assert low[2] > low[0] + 20 and high[0] > high[2] + 20 and zero.min() > 220


def test_labels_lie_along_their_lines_break_them_and_keep_apart():
    radius = np.hypot((FINE[0] - 5) * np.cos(np.radians(44)), FINE[1][:, None] - 44)
    t, levels = plane(100 * radius, *FINE), [50, 100, 150, 200, 300]
    scene = chart(
        level := ss.HorizontalSection(700, contours=ss.Contours(t, levels, color="red", width=8))
    )
    chosen, pixels = labels_of(scene)
    assert set(chosen["word"]) == set(range(5))  # each closed line has one
    lon, lat = scene.layout().lonlat(*chosen["position"].astype(float).T[:2])
    np.testing.assert_allclose(t.sample(lon, lat, 700), np.take(levels, chosen["word"]), atol=0.5)
    outward = pixels - scene.project(scene.position(5, 44, 700), SIZE) @ [1, 1j]
    assert np.abs((chosen["way"][:, :2] @ [1, -1j] / outward * abs(outward)).real).max() < 0.05
    assert np.sort(abs(pixels[:, None] - pixels), axis=1)[:, 1].min() > 14

    def ink_under_labels():
        picture = redness(rgb(scene, SIZE))
        return np.mean(
            [
                picture[int(p.imag) - 2 : int(p.imag) + 3, int(p.real) - 2 : int(p.real) + 3]
                for p in pixels
            ]
        )

    broken = ink_under_labels()
    level.contours = ss.Contours(t, levels, color="red", width=8, labels=False)
    assert 0.05 < broken < 0.6 < 0.9 < ink_under_labels()


@pytest.mark.parametrize("world", [ss.Map(), ss.Globe()])
def test_labels_keep_off_the_lines_where_sections_meet(world):
    t, scene = ss.demo_fields(2, 20, days=0, region=(-40, 20, 30, 70))["t"], ss.Scene(world)
    lines = ss.Contours(t, interval=2)
    level = scene.add(ss.HorizontalSection(500, t, lines))
    wall = scene.add(ss.VerticalSection([(-35, 50), (15, 50)], t, lines, great_circle=False))
    scene.add(ss.VerticalSection([(-10, 35), (-10, 65)], t))
    upright = scene.position(-10, 50, np.geomspace(1000, 150, 200))
    for level.pressure in (500, 350):
        along = scene.position(np.linspace(-35, 15, 400), 50, level.pressure)
        for layer, seams in ((level, [along]), (wall, [along, upright])):
            chosen = labels_of(scene, scene.layers.index(layer))[0]["position"].astype(float)
            if layer is level:
                chosen = raised(scene.layout(), chosen, level.height_in(scene.layout()))
            a, b = (scene.project(p, SIZE) @ [1, 1j] for p in (chosen, np.concatenate(seams)))
            assert len(a) > 1 and abs(a[:, None] - b).min() > 15


def test_the_caption_says_when_no_line_is_reached():
    t = plane(LON[None] + 0 * LAT[:, None])
    scene = ss.Scene()
    level = scene.add(ss.HorizontalSection(500, contours=t))
    for value, said in ((5, False), (5000, True), (5, False)):
        level.contours = ss.Contours(t, [value])
        scene.draw(SIZE)
        assert any("(not reached)" in text for text in texts_of(scene)) == said


def test_labels_hold_still_while_the_camera_creeps():
    fields = ss.demo_fields(1, 20, days=0, region=(-40, 30, 30, 70))
    scene = ss.Scene()
    scene.add(ss.HorizontalSection(500, contours=fields["t"]))
    states = []
    for _ in range(30):
        states.append(labels_of(scene)[0].tobytes())
        scene.camera.orbit(0.1, 0)
    assert len(states[0]) > 10 * labels._LABEL.itemsize
    assert len(set(states)) <= 5


def test_highs_and_lows_are_marked():
    bumps = sum(
        s * np.exp(-((FINE[0] - x) ** 2) - (FINE[1][:, None] - y) ** 2)
        for s, x, y in ((9, 3, 45), (-9, 7, 42))
    )
    scene = chart(
        ss.HorizontalSection(
            700,
            contours=ss.Contours(plane(bumps + 0.1 * FINE[0], *FINE), labels=False, extremes=True),
        )
    )
    places = scene.layout().lonlat(*labels_of(scene)[0]["position"].astype(float).T[:2])
    found = sorted(np.transpose(places).tolist())
    np.testing.assert_allclose(found, [[3, 45], [7, 42]], atol=0.01)


def test_contours_of_real_data_lie_on_contourpys(corpus):
    t = ss.open_fields(corpus / "fields/era5_pl37_greatlakes.nc")["t"]
    scene = from_above(
        level := ss.HorizontalSection(
            800, contours=ss.Contours(t, [265, 270, 275], color="red", width=3)
        )
    )
    values, picture = level.values()["t"], redness(rgb(scene, (1000, 1000)))
    generator = contourpy.contour_generator(values.lon, values.lat, values)
    lines = [line for each in (265, 270, 275) for line in generator.lines(each)]
    inner = np.concatenate(lines)
    inner = inner[np.all(abs(inner - (-87.5, 42)) < (12.4, 11.9), axis=1)]  # clear of the outline
    assert pixel_of(scene, picture, *inner.T, 800).min() > 0.9
    length = sum(
        abs(np.diff(scene.project(scene.position(*line.T, 800)) @ [1, 1j])).sum() for line in lines
    )
    assert picture.sum() == pytest.approx(3 * length, rel=0.04)


@pytest.mark.parametrize(
    "crs",
    ["+proj=robin +lon_0=155", "EPSG:3031", "+proj=ortho +lat_0=60", "+proj=igh", "EPSG:3857"],
)
def test_a_global_field_fills_any_projection_rightly(random, crs):
    lon, lat = np.arange(0.0, 360, 3), np.arange(-90.0, 91, 3)
    t = plane(direction(lon, lat[:, None]) @ [0.6, 0.48, 0.64], lon, lat)
    level = ss.HorizontalSection(
        700, ss.Fill(t, ["red", "blue"], [-2, 0.3, 2]), ss.Contours(t, [0.3], color="lime")
    )
    scene = from_above(level, world=ss.Map(crs, basemap=False))
    picture, layout = rgb(scene, SIZE), scene.layout()
    x, y = random.uniform(*layout.bounds[:2], 3000), random.uniform(*layout.bounds[2:], 3000)
    margin = 0.012 * max(layout.bounds.size) * np.exp(2j * np.pi * np.arange(12) / 12)[:, None]
    round_about = (
        direction(*layout.lonlat(x + margin.real, y + margin.imag)) @ [0.6, 0.48, 0.64] - 0.3
    )
    column, row = scene.project(np.c_[x, y, 0 * x], SIZE).astype(int).T
    for where, color in (
        (round_about < 0, (255, 0, 0)),
        (round_about > 0, (0, 0, 255)),
        (np.isnan(round_about), (255, 255, 255)),
    ):
        assert (
            np.mean(
                picture[row, column][where.all(axis=0)] != color if where.all(axis=0).any() else 0
            )
            < 0.004
        )
    assert np.isfinite(round_about).all(axis=0).sum() > 1500


def test_surface_fields_lie_on_the_ground_and_relief_is_lit_from_the_north_west():
    fields = ss.demo_fields(0.25, 2, days=0, region=(0, 20, 42, 51))
    scene = from_above(ss.Orography(fields.orography))
    north, south = pixel_of(
        scene, rgb(scene, SIZE), np.array([10, 10]), np.array([47.1, 45.5]), None
    ).sum(axis=1)
    assert scene.layers[0].height_in(scene.layout()) == 0
    assert north > south + 100
    np.testing.assert_allclose(
        ss.HorizontalSection(fill=fields["msl"]).values()["msl"].sel(lon=5, lat=45),
        fields["msl"].sample(5, 45),
    )


@pytest.mark.parametrize(
    "mistake",
    [
        lambda t: ss.Map("+proj=nonsense"),
        lambda t: ss.Fill(t, units="kt"),
        lambda t: ss.Fill(t, levels=[0, 1], log=True),
        lambda t: ss.Fill(t, opacity={0: 2}),
        lambda t: ss.Contours(t, negative="wavy"),
        lambda t: ss.HorizontalSection(fill=t),
        lambda t: ss.HorizontalSection(500, barbs=t),
        lambda t: ss.VerticalSection([(1, 41), (2, 42)], t, names=["one"]),
        lambda t: ss.VerticalSection([(1, 41), (2, 42)], t.at_level(0)),
    ],
)
def test_mistakes(mistake):
    with pytest.raises(ss.ArgumentError):
        mistake(plane(LAT[:, None]))
