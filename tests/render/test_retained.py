"""A frame redoes only what has changed, and yet shows what a fresh scene would. Synthetic data."""

import gc
import logging
import os
import threading
import time
import weakref

import numpy as np
import pytest
from analytic import at, dataset, plane
from internals import picture_of
from PIL import Image
from random_scenes import PATHS, SCALE, Changes, Ring, choices, flights, model

import skyslice as ss
from skyslice.render import frame_uniform, kept
from skyslice.render.renderer import Gesture
from skyslice.scene.settings import declared_settings

SIZE = (480, 320)
SEEDS = range(*map(int, os.environ.get("RETAINED_SEEDS", "0 4").split()))


def ready(view, *picture):
    """Return the first picture that does not wait and lacks nothing."""
    deadline = time.monotonic() + 30
    while view.draw(*picture, wait=False).pending:
        assert time.monotonic() < deadline
        time.sleep(0.002)
    return view.snapshot(*picture, wait=False)


def scales_of(view):
    graphics = view.graphics
    scales = [graphics.layers[layer].scales for layer in graphics.shown]
    chosen = [[[*each.values()] for each in (s.colors, s.levels, s.references)] for s in scales]
    return chosen, graphics.bars, graphics.caption


def has_places(view):
    """Whether it shows glyphs or labels, which keep their places in a frame that is not exact."""
    plan = view.picture._plan
    renderers = view.picture.viewport.renderers + (plan.viewport.renderers if plan else [])
    return any(each.has_places for each in renderers)


def assert_alike(found, expected, most, folder):
    """At `most` this share of the pixels may differ clearly; with 0, none may differ at all."""
    difference = np.abs(found.astype(int) - expected).max(axis=-1)
    share = np.mean(difference > (48 if most else 0))
    if share > most:
        marked = np.where(difference[..., None] > 0, np.uint8([255, 0, 0, 255]), np.uint8(255))
        Image.fromarray(np.hstack([found, expected, marked])).save(folder / "differences.png")
        pytest.fail(f"{share:.3%} of the pixels differ, by up to {difference.max()}; see {folder}")


def test_the_changes_cover_every_setting_of_every_layer():
    every = choices(fixed=True)
    kinds = [getattr(ss, name) for name in ss.__all__]
    layers = {k for k in kinds if isinstance(k, type) and issubclass(k, ss.Layer)} - {ss.Layer}
    assert layers <= every.keys()
    for kind, values in every.items():
        assert declared_settings(kind).keys() <= values.keys()


@pytest.mark.parametrize("seed", SEEDS)
def test_after_any_changes_the_picture_is_that_of_a_fresh_scene(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(kept, "_LEAST_COST", 0)  # so that pixels are kept whenever they can be
    if seed % 5 == 2:
        monkeypatch.setattr(frame_uniform, "LARGEST_TILE", 350)
    if renews := bool(seed % 3):  # or glyphs that keep their places would hide stale pixels
        monkeypatch.setattr(Gesture, "renews", lambda self, drift: True)
    is_fixed, world = bool(seed % 2), ss.Space() if seed % 4 == 3 else ss.Map(basemap=False)
    changes = Changes(seed, is_fixed, world)
    scene, random = changes.scene, changes.random
    for make in changes.makers()[:4]:
        changes.add(make)
    moments = set()
    for _ in range(5):
        view = changes.views[random.random() < 0.25]
        for _ in range(random.integers(1, 9)):
            changes.change()
            moments.add(scene.moment[:3])
            other = changes.pick_from([view, view, view, *changes.views])
            match changes.pick_from(["draw", "draw", "hurry", "hurry", "pick", "rest"]):
                case "draw":
                    other.draw(*changes.picture)
                case "hurry":
                    other.draw(*changes.picture, wait=False)
                case "pick":
                    other.pick(*random.uniform(0, changes.picture[0]), radius=30)
        print(*changes.log, "compared", sep="\n")
        changes.log.clear()
        if len(moments) > 1 and not is_fixed:  # open scales are kept from one time to the next
            view.graphics.start_afresh()
            moments = {scene.moment[:3]}
        fresh = changes.fresh(view)
        expected = fresh.snapshot(*changes.picture)
        hurried = ready(view, *changes.picture)
        assert scales_of(view) == scales_of(fresh) and not view.errors
        with_places = 0.01 if renews else 0.15  # labels still keep clear of earlier seams
        assert_alike(hurried, expected, with_places if has_places(view) else 0.002, tmp_path)
        assert_alike(view.snapshot(*changes.picture), expected, 0, tmp_path)


def test_what_other_threads_add_during_frames_is_all_in_the_next_picture():
    def build():
        scene = ss.Scene(ss.Map(basemap=False), title="")
        scene.add(ss.HorizontalSection(850, ss.Fill(model()["t"], SCALE)))
        style = {"markers": ["now", "end"], "crossings": True, "shadow": True, "labels": True}
        tracks = scene.add(ss.Trajectories(flights(2), "probe", **style))
        return scene, tracks, scene.add(ss.LineChain(color="red"))

    def feed(tracks, chain, pause):
        for step in range(150):
            tracks.extend(flights(2, [9.01 + step / 100]))
            chain.append([[1e4 * step, 5e6 + 1e5 * np.sin(step), 8e5]])
            time.sleep(pause)

    scene, *live = build()
    scene.draw(SIZE)
    (feeder := threading.Thread(target=feed, args=(*live, 0.003))).start()
    while feeder.is_alive():
        for wait in (True, False):
            scene.draw(SIZE, wait=wait)
            scene.pick(240, 160, 100)
    fresh, *whole = build()
    feed(*whole, 0)
    np.testing.assert_array_equal(scene.snapshot(SIZE), fresh.snapshot(SIZE))


def test_a_walls_scale_is_chosen_anew_for_another_top():
    def build(top):
        scene = ss.Scene(ss.Map(basemap=False, top=top))
        scene.add(ss.VerticalSection(PATHS[0], model()["t"], model()["t"]))
        return scene

    scene, fresh = build(200), build(700)
    scene.draw(SIZE)
    scene.world = fresh.world
    np.testing.assert_array_equal(scene.snapshot(SIZE), fresh.snapshot(SIZE))


def test_the_camera_frames_the_time_that_was_waited_for():
    def build(hours):
        scene = ss.Scene(ss.Map(basemap=False), time=at(hours), annotations=False)
        unread = ss.open_fields(dataset(t=plane))["t"]
        scene.add(ss.HorizontalSection(500, ss.Fill(unread, SCALE)))
        return scene, scene.add(Ring())

    (scene, ring), (fresh, twin) = build(0), build(12)
    scene.draw(SIZE)
    scene.time = at(12)
    assert scene.draw(SIZE, wait=False).pending
    ring.radius = twin.radius = 9e6
    np.testing.assert_array_equal(scene.snapshot(SIZE), fresh.snapshot(SIZE))


@pytest.fixture(params=[ss.Map(), ss.Globe()], ids=["map", "globe"])
def briefing(request):
    """A level, two walls and tracks; and how the level and a waypoint are dragged."""
    fields, scene = model(), ss.Scene(request.param)
    t, wind = fields["t"], fields.wind
    level = scene.add(ss.HorizontalSection(500, t, fields["gh"], wind))
    wall = scene.add(ss.VerticalSection(PATHS[0], wind.u, t, wind))
    scene.add(ss.VerticalSection([(-30, 60), (30, 30)], wind.v, t))
    scene.add(ss.Trajectories(flights(8), "pressure", markers=["start"]))
    scene.camera.orbit(5, 0)
    scene.draw(SIZE)
    return scene, [
        lambda step: setattr(level, "pressure", 500 + step),
        lambda step: setattr(wall, "path", [(-30, 30), (20, 60 - step / 10)]),
    ]


def test_an_unchanged_frame_submits_nothing(briefing):
    scene, _ = briefing
    ready(scene, SIZE)
    scene.pick(200, 200)
    scene.layers[0].values()
    for wait in (True, False, True):
        stats = scene.draw(SIZE, wait=wait)
        assert (stats.submissions, stats.waits, stats.draw_calls, stats.uploaded_bytes) == (0,) * 4


@pytest.mark.parametrize("wait", [True, False])
def test_a_drag_waits_twice_at_most_and_draws_only_what_moves(briefing, wait):
    scene, drags = briefing
    for drag in drags:
        drag(0)
        scene.camera.orbit(1, 0)
        whole = scene.draw(SIZE).draw_calls
        for step in range(1, 8):
            drag(step)
            stats = scene.draw(SIZE, wait=wait) if step > 3 else scene.draw(SIZE)
            if step > 3:
                assert (stats.sections_sampled, stats.pending) == (1, 0)
                assert stats.waits <= 2
                assert stats.draw_calls < 0.6 * whole


def test_a_long_drag_seldom_waits_again_for_contours_at_new_levels():
    heights, scene = ss.Contours(model()["gh"], interval=40), ss.Scene(ss.Map(basemap=False))
    level = scene.add(ss.HorizontalSection(900, contours=heights))
    scene.draw((90, 60))
    waits = [scene.draw((90, 60)).waits for level.pressure in range(890, 300, -10)]
    assert max(waits) <= 3 and waits.count(3) < 0.15 * len(waits)


def test_the_debug_log_says_what_was_rebuilt_and_why(briefing, caplog):
    scene, (drag_level, _) = briefing

    def depicted():
        caplog.clear()
        with caplog.at_level(logging.DEBUG, "skyslice"):
            scene.draw(SIZE)
        return [message for message in caplog.messages if message.startswith("depicted")]

    assert depicted() == caplog.messages == []
    drag_level(20)
    assert depicted() == ["depicted HorizontalSection: pressure changed"]
    scene.layers[3].width = 4
    assert depicted() == ["depicted Trajectories: width changed"]
    scene.time = at(6)
    assert [m.partition(": ")[2] for m in depicted()] == ["the time or member changed"] * 3
    scene.camera.orbit(3, 0)
    assert depicted() == []


@pytest.mark.parametrize("wait", [True, False])
@pytest.mark.parametrize("is_last", [True, False])
def test_removed_layers_and_their_data_are_freed_with_the_next_frame(wait, is_last):
    scene = ss.Scene(plan=True)
    if not is_last:
        scene.add(ss.HorizontalSection(850, model()["t"]))
    fields, tracks = ss.open_fields(dataset(t=plane, u=20, v=5, w=0)), flights(3)
    t, wind = fields["t"], fields.wind
    layers = [
        ss.HorizontalSection(500, t, ss.Contours(t, extremes=True), wind, streambarbs=wind),
        ss.VerticalSection(tracks[0], t, t, arrows=wind, measurement="probe"),
        ss.Trajectories(tracks, "probe", crossings=True, labels=True),
        ss.LineChain(),
    ]
    for layer in layers:
        scene.add(layer)
    for layers[0].pressure in (500, 510, 520):
        scene.draw(SIZE) if wait else ready(scene, SIZE)
    ready(scene, SIZE)
    scene.pick(200, 200, 50)
    held = [weakref.ref(each) for each in (*layers, t.source, wind.u.source, tracks)]
    held += [weakref.ref(r) for r in picture_of(scene).viewport.renderers if r.has_places]
    for layer in layers:
        scene.remove(layer)
    del fields, tracks, t, wind, layers, layer
    scene.draw(SIZE, wait=wait)
    gc.collect()
    assert [each() for each in held if each() is not None] == []
