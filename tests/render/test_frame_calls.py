"""A frame costs what changed in it. The counts are cProfile's, of the benchmarks' own scenes."""

from functools import partial

import busy_scenes
import pytest
from briefing_scene import SIZE, STEPS, WORLDS, briefing, frame
from calls import median_calls

MOST_CALLS = {
    "nothing changed": 100,
    "camera moved": 1000,
    "level dragged": 1500,
    "waypoint dragged": 2000,
}


@pytest.mark.parametrize("world", WORLDS)
def test_briefing_keeps_to_its_calls(world):
    built = briefing(world, resolution=2, levels=20)
    counts = {
        name: median_calls(partial(frame, built, step), frames=3, warm_up=1).total()
        for name, step in STEPS.items()
    }
    assert {name: count for name, count in counts.items() if count > MOST_CALLS[name]} == {}
    idle = built.scene.draw(SIZE)
    assert (idle.submissions, idle.uploaded_bytes, idle.draw_calls) == (0, 0, 0)


@pytest.mark.parametrize("one_of", [busy_scenes.one_chain_of, busy_scenes.one_track_layer_of])
def test_one_layer_of_a_hundred_costs_about_what_it_does_alone(one_of):
    alone, among = (median_calls(one_of(count), 3, 2).total() for count in (1, 100))
    assert among <= 2 * alone


@pytest.mark.parametrize(
    "among", [busy_scenes.camera_among_chains, busy_scenes.camera_among_tracks]
)
def test_a_camera_move_grows_no_faster_than_the_layers(among):
    few, many = (median_calls(among(count), 1, 1).total() for count in (10, 100))
    assert many <= 10 * few
