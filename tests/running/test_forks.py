"""A forked child works, or gets a clear error. It never hangs, even at its exit."""

import textwrap

import pytest
from processes import run_python

PRELUDE = """
import gc, multiprocessing, os, signal, sys, threading, time
import numpy as np
import skyslice as ss
from synthetic_data import by_level, grib_message, isobaric

def in_child(work):
    '''The child ends as a program does, with its finalizers and the libraries' exit handlers.'''
    if not (child := os.fork()):
        signal.alarm(40)
        work()
        sys.exit(7)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7

SEEDS = {"lon": [0, 5], "lat": 50, "pressure": 500, "hours": 6}
"""


def run(code, folder):
    return run_python(PRELUDE + textwrap.dedent(code), folder)


def test_a_child_of_a_process_that_has_drawn_computes_and_is_told_how_to_draw(tmp_path):
    code = """
        fields, scenes = ss.demo_fields(5, 6), [ss.Scene()]
        scenes[0].add(ss.HorizontalSection(500, fill=fields["t"]))
        scenes[0].add(ss.LineChain()).append(np.zeros((2_000_000, 3)))
        scenes[0].draw((64, 40), wait=False)
        picture, parcels = scenes[0].snapshot((64, 40)), ss.compute_parcels(fields, **SEEDS)
        values = scenes[0].layers[0].values()

        def work(_=None):
            for draw in (scenes[0].snapshot, ss.Scene().draw):
                try:
                    draw()
                    raise AssertionError("it drew")
                except ss.GraphicsError as error:
                    assert "spawn" in str(error)
            assert scenes[0].layers[0].values().identical(values)
            assert (ss.Parcels(fields, **SEEDS).result()["lon"] == parcels["lon"]).all()
            ss.LineChain().append(np.zeros((2_000_000, 3)))
            del draw
            scenes.clear()
            gc.collect()

        in_child(work)
        with multiprocessing.get_context("fork").Pool(2, maxtasksperchild=1) as pool:
            pool.map_async(work, range(3), 1).get(60)
        assert (scenes[0].snapshot((64, 40)) == picture).all()
    """
    assert "Exception" not in run(code, tmp_path).stderr


def test_a_child_draws_if_its_parent_has_not(tmp_path):
    code = """
        scene = ss.Scene(background="red", annotations=False)
        in_child(lambda: scene.save("red.png", (64, 40)))
    """
    run(code, tmp_path)
    assert (tmp_path / "red.png").exists()


def test_a_child_forked_while_threads_read_and_compute_does_the_same(tmp_path):
    pytest.importorskip("dask")
    code = """
        ss.set_memory_budget(0)
        isobaric(by_level(280, 250)).to_netcdf("t.nc")
        open("t.grib", "wb").write(grib_message(np.full((3, 4), 250.0), level=500))
        sources = "t.nc", "t.grib", isobaric(by_level(280, 250)).chunk()
        opened, fields = [ss.open_fields(each)["t"] for each in sources], ss.demo_fields(5, 6)
        expected, chain = ss.compute_parcels(fields, **SEEDS)["lon"], ss.LineChain()
        chain.append([0, 0, 0])
        done = threading.Event()

        def keep_reading(field):
            while not done.is_set():
                field.sample(1, 41, 500)

        def keep_the_chain():
            with chain.lock:
                done.wait()

        def work():
            assert np.allclose([field.sample(1, 41, 500) for field in opened], 250)
            assert np.allclose(ss.open_fields("t.nc")["t"].sample(1, 41, 850), 280)
            chain.append([1, 1, 1])
            assert (layer.result()["lon"] == expected).all()
            os._exit(7)

        for field in opened:
            threading.Thread(target=keep_reading, args=[field], daemon=True).start()
        threading.Thread(target=keep_the_chain, daemon=True).start()
        try:
            for delay in np.random.default_rng(1).uniform(0, 0.05, 8):
                layer = ss.Parcels(fields, **SEEDS)
                time.sleep(delay)
                in_child(work)
                assert (layer.result()["lon"] == expected).all()
        finally:
            done.set()
    """
    run(code, tmp_path)


def test_a_child_forked_while_a_thread_is_stuck_is_told_so(tmp_path):
    code = """
        from skyslice.base import forks
        from skyslice.tasks import requests

        forks._PATIENCE, begun, done = 0.1, threading.Event(), threading.Event()
        field = ss.demo_fields(10, 4)["t"]
        stuck = requests.request("key", "Waiting", lambda: (begun.set(), done.wait())).start()
        begun.wait()

        def work():
            try:
                field.sample(0, 50, 500)
                raise AssertionError("it read")
            except ss.RequestError as error:
                assert "spawn" in str(error)

        try:
            in_child(work)
        finally:
            done.set()
    """
    run(code, tmp_path)
