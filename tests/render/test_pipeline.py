"""Frames that do not wait, and the requests behind them."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from internals import graphics_of
from pictures import from_above, pixel_of
from synthetic_data import by_level, grib_message, isobaric

import skyslice as ss
from skyslice.fields.grid import LonLatGrid
from skyslice.fields.source import Source
from skyslice.fields.vertical import Levels
from skyslice.fields.volume import Volume
from skyslice.gpu.context import gpu
from skyslice.tasks import requests

SIZE = (400, 300)


class Gated(Source):
    """Each step's value is its index. Reading waits while the gate is shut."""

    levels = Levels.isobaric(np.array([30_000, 90_000]))
    times = tuple(np.datetime64("2020-01-01", "us") + np.arange(200).astype("timedelta64[h]"))

    def __init__(self):
        self.grid = LonLatGrid(np.linspace(0, 10, 128), np.linspace(40, 48, 128))
        self.gate, self.reads, self.broken = threading.Event(), [], set()
        self.gate.set()
        self.field = ss.Field("n", "Step", "", self, "synthetic")

    def read(self, time_index, member_index, window):
        self.reads.append(time_index)
        assert self.gate.wait(20)
        if time_index in self.broken:
            raise OSError("the disk fell off")
        return Volume(np.full((2, window.rows, window.columns), time_index, np.float32))


@pytest.fixture
def source():
    yield (gated := Gated())
    gated.gate.set()
    ss.set_memory_budget(2 * 2**30, 2 * 2**30)


def scene_of(source):
    return from_above(
        ss.HorizontalSection(500, ss.Fill(source.field, "gray", np.arange(257) - 0.5))
    )


def step_shown(scene):
    return pixel_of(scene, scene.snapshot(SIZE, wait=False), 5, 44, 500)[0]


def until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def settle(scene):
    until(lambda: not scene.draw(SIZE, wait=False).pending)


def test_a_frame_shows_the_last_whole_state_and_says_which(source):
    scene = scene_of(source)
    scene.draw(SIZE)
    source.gate.clear()
    scene.time = source.times[50]
    assert (step_shown(scene), scene.draw(SIZE, wait=False).pending) == (0, 1)
    assert "2020-01-01 00:00" in graphics_of(scene).caption.lines[0]
    scene.layers[0].pressure = 600  # what needs no reading still follows at once
    assert scene.draw(SIZE, wait=False).sections_sampled == 1
    source.gate.set()
    settle(scene)
    assert step_shown(scene) == pytest.approx(50, abs=1)
    assert "2020-01-03 02:00" in graphics_of(scene).caption.lines[0]


def test_a_new_field_replaces_the_old_only_when_it_is_there(source):
    scene, other = scene_of(source), Gated()
    scene.time = source.times[9]
    before = scene.snapshot(SIZE)
    other.gate.clear()
    scene.layers[0].fill = ss.Fill(other.field, ["red"])
    waiting = scene.snapshot(SIZE, wait=False)
    assert np.array_equal(waiting[:250], before[:250])
    assert not np.array_equal(waiting, before)  # the sign of work
    threading.Timer(0.05, other.gate.set).start()
    assert pixel_of(scene, scene.snapshot(SIZE), 5, 44, 500).tolist() == [255, 0, 0, 255]
    assert other.reads == [9]


def test_superseded_requests_are_dropped_and_the_next_step_is_read_ahead(source):
    scene = scene_of(source)
    source.gate.clear()
    for index in range(0, 100, 2):
        scene.time = source.times[index]
        scene.draw(SIZE, wait=False)
    source.gate.set()
    settle(scene)
    until(lambda: 99 in source.reads)
    assert len(source.reads) <= 5
    scene.time = source.times[97]
    settle(scene)
    until(lambda: 96 in source.reads)


def test_equal_requests_share_one_reading(source):
    source.gate.clear()
    threading.Timer(0.1, source.gate.set).start()
    with ThreadPoolExecutor(8) as threads:
        found = list(
            threads.map(lambda f: f.sample(1, 41, 500), [source.field, source.field + 1] * 4)
        )
    assert (found, source.reads) == ([0, 1] * 4, [0])


def test_two_hundred_steps_stay_within_the_budgets(source):
    size = 2 * 128 * 128 * 4
    ss.set_memory_budget(0, 0)
    others = requests.cache.nbytes, gpu.volumes.nbytes  # what other scenes still use
    ss.set_memory_budget(others[0] + 5 * size, others[1] + 3 * size)
    scene, held = scene_of(source), source.field.read(source.field.step_at(None, None))
    for moment in source.times:
        scene.time = moment
        until(lambda: not scene.draw((16, 16), wait=False).pending)
        assert requests.cache.nbytes <= requests.cache.budget
        assert gpu.volumes.nbytes <= gpu.volumes.budget
    assert source.field.read(source.field.step_at(None, None)) is held
    assert source.reads.count(0) == 1


def test_a_failure_is_named_and_the_scene_lives_on(source):
    scene = scene_of(source)
    scene.draw(SIZE)
    source.broken, scene.time = {7}, source.times[7]
    settle(scene)
    assert "Reading n in synthetic failed: OSError('the disk fell off')" in str(scene.errors[0])
    assert (step_shown(scene), source.reads.count(7)) == (0, 1)
    with pytest.raises(ss.RequestError, match="disk fell off"):
        scene.snapshot(SIZE)
    scene.time = source.times[20]
    settle(scene)
    assert (step_shown(scene), scene.errors) == (pytest.approx(20, abs=1), [])


def test_streambarbs_arrive_later_and_match_a_frame_that_waits():
    def build():
        return from_above(ss.HorizontalSection(300, streambarbs=wind))

    wind = ss.demo_fields(2.5, 10, days=0, region=(-40, 30, 30, 70)).wind
    scene = build()
    assert scene.draw(SIZE, wait=False).pending
    settle(scene)
    assert np.array_equal(scene.snapshot(SIZE, wait=False), build().snapshot(SIZE))


def test_the_file_libraries_hold_under_many_threads(tmp_path, source):
    pytest.importorskip("eccodes")
    for n in range(6):
        isobaric(by_level(n, n)).to_netcdf(tmp_path / f"{n}.nc", encoding={"t": {"zlib": True}})
        (tmp_path / f"{n}.grib").write_bytes(grib_message(np.zeros((3, 4)) + n, level=500))
    ss.set_memory_budget(host=0)

    def read(job):
        t = ss.open_fields(tmp_path / f"{job % 6}.{'grib' if job % 4 else 'nc'}")["t"]
        return [float(t.sample(1, 41, 500)) for _ in range(3)]

    with ThreadPoolExecutor(12) as threads:
        assert list(threads.map(read, range(240))) == [[job % 6] * 3 for job in range(240)]
