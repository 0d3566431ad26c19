"""What colour bars say: their ends and their units. All data are synthetic."""

from dataclasses import replace

import numpy as np
import pytest
from analytic import at, dataset
from internals import bars_of, drawings_of
from matplotlib.figure import Figure

import skyslice as ss
from skyslice.scene.aiming import Hit

LEVELS = range(244, 253, 2)


@pytest.fixture
def fields():
    """258 K at 850 hPa, 248 at 500 and 238 at 300; and 10 K less after six hours."""

    def t(hours, pressure, lat, lon):
        return np.interp(pressure, [300, 500, 850], [238, 248, 258]) - hours / 0.6

    return ss.open_fields(dataset(t=t, u=10, v=0))


def flat_bars_of(section):
    ax = section.plot(Figure().subplots())
    return [each._colorbar for each in ax.figure.axes if hasattr(each, "_colorbar")]


def track_of(name, values, units, **more):
    track = ss.Tracks.from_arrays(lon=[0, 10], lat=50, pressure=500, **{name: values}, **more)
    return replace(track, units={name: units})


@pytest.mark.parametrize("kind", ["levels", "scale", "barbs", "celsius"])
def test_ends_are_pointed_while_values_pass_them(fields, kind):
    t, scene = fields["t"], ss.Scene()
    style = {
        "levels": {"fill": ss.Fill(t, levels=LEVELS)},
        "scale": {"fill": ss.Fill(t, ss.ColorScale(LEVELS))},
        "barbs": {"barbs": ss.Barbs(fields.wind, ss.Fill(t, levels=LEVELS))},
        "celsius": {"fill": ss.Fill(t, levels=[-25.15, -20], units="°C")},  # 248 K is its edge
    }[kind]
    level = scene.add(ss.HorizontalSection(850, **style))
    for level.pressure, hours, ends, extend in [
        (850, 0, (False, True), "max"),
        (500, 0, (False, False), "neither"),
        (500, 6, (True, False), "min"),
        (850, 6, (False, False), "neither"),
    ]:
        scene.time = at(hours)
        assert [bar.ends for bar in bars_of(scene)] == [ends]
        assert [bar.extend for bar in flat_bars_of(level)] == [extend]


def test_a_pointed_end_is_in_the_picture(fields):
    def height_of_bar(pressure):
        scene = ss.Scene(title="")
        scene.add(ss.HorizontalSection(pressure, ss.Fill(fields["t"], ["blue", "red"], LEVELS)))
        return np.all(scene.snapshot((600, 400))[:, -60, :3] == (255, 0, 0), axis=1).sum()

    assert height_of_bar(850) >= height_of_bar(500) + 3


def test_a_wall_counts_the_values_between_its_last_level_and_its_top(fields):
    """At 400 hPa it is 243.6 K, though the highest level under that has 248."""
    scene = ss.Scene(ss.Map(top=400))
    wall = scene.add(
        ss.VerticalSection([(0, 30), (0, 60)], ss.Fill(fields["t"], levels=[244, 260]))
    )
    assert bars_of(scene)[0].ends == (True, False)
    scene.world = ss.Map(top=450)
    assert bars_of(scene)[0].ends == (False, False) and flat_bars_of(wall)[0].extend == "neither"


def test_tracks_point_their_own_bar_and_a_shared_one(fields):
    scene, scale = ss.Scene(), ss.ColorScale(LEVELS)
    layer = scene.add(ss.Trajectories(track_of("t", [246, 250], "K"), "t", limits=(244, 252)))
    assert bars_of(scene)[0].ends == (False, False)
    layer.append(track_of("t", [246, 258], "K"))
    assert bars_of(scene)[0].ends == (False, True)
    layer.cmap = scale
    level = scene.add(ss.HorizontalSection(300, ss.Fill(fields["t"], scale)))
    assert [bar.ends for bar in bars_of(scene)] == [(True, True)]
    assert [bar.extend for bar in flat_bars_of(level)] == ["both"]


def test_a_measurement_points_the_fills_bar(fields):
    track = track_of("probe", [-20, 10], "degC")
    scene, fill = ss.Scene(), ss.Fill(fields["t"], levels=[200, 240, 270])
    wall = scene.add(ss.VerticalSection(track, fill, measurement="probe"))
    assert [(bar.name, bar.ends) for bar in bars_of(scene)] == [
        ("Temperature, probe", (False, True))
    ]
    ((bar),) = flat_bars_of(wall)
    assert bar.extend == "max" and bar.ax.get_ylabel().endswith("probe (K)")


@pytest.mark.parametrize(
    ("name", "values", "units", "shown", "ends"),
    [
        ("pv", [-1e-6, 4e-6], "K m**2 kg**-1 s**-1", "PVU", (-1, 4)),
        ("EPV", [-1e-6, 4e-6], "m2 s-1 K kg-1", "PVU", (-1, 4)),
        ("q", [0.001, 0.008], "kg/kg", "g kg⁻¹", (1, 8)),
        ("z", [49_033.25, 58_839.9], "m2 s-2", "dam", (500, 600)),
        ("gh", [5000, 6000], "gpm", "dam", (500, 600)),
        ("msl", [99_000, 102_000], "Pa", "hPa", (990, 1020)),
        ("tke", [1, 3], "m2 s-2", "m² s⁻²", (1, 3)),
        ("roughness", [1, 3], "m", "m", (1, 3)),
    ],
)
def test_a_variable_of_tracks_is_shown_in_chart_units(fields, name, values, units, shown, ends):
    scene = ss.Scene()
    layer = scene.add(ss.Trajectories(track_of(name, values, units), name))
    for layer.limits in (None, values):  # limits are in its own units
        (bar,) = bars_of(scene)
        assert bar.units == shown and bar.scale.levels == pytest.approx(ends)
        assert bar.ends == (False, False)
        assert drawings_of(scene)[0].lines.style.color.levels == pytest.approx(values)
    facts = dict(layer.facts(Hit(0, 0, np.zeros(3), None, 1, 1, track=0)))
    assert facts[name] == f"{ends[1]} {shown}"
    (flat,) = flat_bars_of(scene.add(ss.HorizontalSection(500, contours=fields["t"])))
    assert flat.ax.get_ylabel().endswith(f"({shown})")
    assert (flat.vmin, flat.vmax) == pytest.approx(ends)


def test_a_sampled_field_is_found_under_both_its_names():
    fields = ss.demo_fields(5, 10)
    track = ss.Tracks.from_arrays(fields["t"].times[0], lon=[0, 10], lat=50, pressure=250)
    track, scene = track.sample(fields["pv"], fields["theta"]), ss.Scene()
    long_names = ["potential_vorticity", "potential_temperature"]
    layer = scene.add(ss.Trajectories(track, long_names[0], vectors=long_names))
    layer.append(track)
    assert [(bar.name, bar.units) for bar in bars_of(scene)] == [("Potential vorticity", "PVU")]
    layer.visible = False
    wall = ss.VerticalSection(track, fields["pv"], measurement=long_names[0])
    scene.add(wall)
    assert [(bar.name, bar.units) for bar in bars_of(scene)] == [("Potential vorticity", "PVU")]
    wall.measurement, wall.track_color = None, long_names[1]
    assert [bar.units for bar in bars_of(scene)] == ["PVU", "K"]
