"""Labels stay apart and legible: waypoints, pressures, and the names of arithmetic."""

from itertools import combinations

import matplotlib
import pytest
from commands import forecast
from matplotlib.figure import Figure

import skyslice as ss
from skyslice.flat.labels import PointLabel

NAMES = ["OBERPFAFFENHOFEN", "NEAR", "NEARER", "NEAREST", "FAR", "LAST BUT ONE", "OBERPFAFFENHOFEN"]
CORNERS = [(8, 40), (0, 44), (0.05, 44), (0.1, 44), (-8, 36), (7.9, 40), (8, 40)]


@pytest.fixture(scope="module")
def t():
    return ss.open_fields(forecast())["t"]


def drawn(section, inches):
    with matplotlib.rc_context({"font.size": 9}):
        figure = Figure(inches, layout="constrained")
        ax = section.plot(figure.subplots())
        figure.draw_without_rendering()
    return ax


def are_apart(boxes):
    return not any(one.overlaps(other) for one, other in combinations(boxes, 2))


def test_waypoints_names_overlap_nowhere_and_stay_on_their_map(t):
    scene, route = (
        ss.Scene(),
        ss.Route(CORNERS, 300, departure="2024-03-01T01", speed=200, names=NAMES),
    )
    level, wall = scene.add(ss.HorizontalSection(500, t)), scene.add(ss.VerticalSection(route, t))
    upright = drawn(wall, (10, 6))
    for ax in (drawn(level, (10, 6)), upright.child_axes[-1]):
        labels = [each for each in ax.texts if isinstance(each, PointLabel) and each.box]
        assert len(labels) >= 3 and are_apart([each.box for each in labels])
        assert all(ax.bbox.count_contains(each.box.corners()) == 4 for each in labels)
        assert [each.get_text() for each in labels].count(NAMES[0]) == 1
    above = [label.get_text() for label in upright.child_axes[-2].get_xticklabels()]
    assert above[0] == above[-1] == NAMES[0]


def test_a_low_figure_has_fewer_pressures(t):
    labels = drawn(ss.VerticalSection(CORNERS[:2], t), (7, 3)).get_yticklabels()
    texts = {label.get_text() for label in labels}
    assert {"1000", "700", "500", "300"} <= texts and "925" not in texts


def test_a_picture_calls_arithmetic_by_its_formula(t):
    mean = (t.sel(time=t.times[0]) + t.sel(time=t.times[1])) / 2
    scene = ss.Scene()
    level = scene.add(ss.HorizontalSection(500, mean - t, [mean]))
    assert "((t+t)/2−t)" in drawn(level, (10, 6)).texts[-1].get_text().replace(" ", "")


def test_a_coloured_track_has_a_dark_edge_over_a_fill(t):
    scene = ss.Scene()
    level = scene.add(ss.HorizontalSection(500, t))
    flight = ss.Tracks.from_arrays(lon=[-5, 5], lat=[40, 40], pressure=[300, 700])
    scene.add(ss.Trajectories(flight, color="pressure"))
    ax = drawn(level, (8, 5))
    (edge,) = (line for line in ax.lines if line.get_color() == (0.1, 0.1, 0.1, 1))
    assert edge.get_ydata() == pytest.approx(40, abs=0.2)
    assert edge.get_linewidth() > ax.collections[-1].get_linewidth()[0]
