"""Ctrl-C at any moment raises KeyboardInterrupt, and what comes after it is right."""

import signal

import interrupting
import numpy as np
import pytest
from processes import run_python

from skyslice.base.interrupts import uninterrupted


@pytest.mark.parametrize(
    "cases",
    [
        {"drawing": 16, "saving": 8, "viewing": 8, "writing_a_chain": 30, "dropping_scenes": 30},
        {"reading": 20, "computing_parcels": 20},
    ],
    ids=["drawing", "computing"],
)
def test_work_stops_at_any_moment_and_goes_on_right(tmp_path, cases):
    code = f"""
        import interrupting

        for name, tries in {cases}.items():
            print(name, flush=True)
            work, check = getattr(interrupting, name)()
            interrupting.at_calls(work, check, tries)
            interrupting.at_times(work, check, tries)
    """
    assert "Exception ignored" not in run_python(code, tmp_path).stderr


def test_the_first_frame_can_be_interrupted(tmp_path):
    """Each attempt gets further with imports, the device and shaders, and is stopped in them."""
    code = """
        import interrupting, numpy as np, skyslice as ss
        import skyslice.base.interrupts  # which cannot guard its own import

        def first_frame():
            return interrupting.weather()[0].snapshot(interrupting.SIZE)

        for moment in np.geomspace(10, 100_000, 25).astype(int).tolist():
            interrupting.at_call(first_frame, moment)
        np.save("picture.npy", first_frame())
    """
    run_python(code, tmp_path)
    clean = interrupting.weather()[0].snapshot(interrupting.SIZE)
    np.testing.assert_array_equal(np.load(tmp_path / "picture.npy"), clean)


def test_long_waits_can_be_interrupted(tmp_path):
    """None of these ends before the signal has come, so one that held it would hang."""
    pytest.importorskip("dask")
    code = """
        import os, signal, threading
        import interrupting, skyslice as ss
        from skyslice.gpu.context import gpu
        from synthetic_data import by_level, isobaric

        flowing, waiting = threading.Event(), threading.Event()

        def slowly(block):
            if block.size:
                waiting.set()
                flowing.wait()
            return block

        def hold_the_gpu():
            with gpu.lock:
                waiting.set()
                flowing.wait()

        def stops(work):
            def send():
                waiting.wait()
                threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()

            flowing.clear()
            waiting.clear()
            assert interrupting.stops(work, threading.Thread(target=send).start), work
            flowing.set()

        data = isobaric(by_level(280, 250))
        lazy = data["t"].chunk().data.map_blocks(slowly, meta=data["t"].data[:0, :0, :0])
        for name, meaning in (("u", "eastward_wind"), ("v", "northward_wind")):
            data[name] = data["t"].dims, lazy, {"units": "m/s", "standard_name": meaning}
        fields, scene, empty = ss.open_fields(data), ss.Scene(), ss.Scene()
        level = scene.add(ss.HorizontalSection(500, fill=fields["u"]))
        stops(lambda: scene.snapshot((64, 40)))
        stops(level.values)
        assert (level.values()["u"] == 250).all()
        seeds = {"lon": 1, "lat": 41, "pressure": 500, "start": "2020-01-01"}
        stops(lambda: ss.compute_parcels(fields, **seeds, steady=True, isobaric=True))
        stops(lambda: (threading.Thread(target=hold_the_gpu).start(), waiting.wait(), empty.draw()))
        os.mkfifo("pipe.png")
        stops(lambda: (waiting.set(), empty.save("pipe.png", (64, 40))))
    """
    run_python(code, tmp_path, timeout=90)


def test_a_programs_own_handler_is_called_once_and_kept():
    events = []

    def handler(number, frame):
        events.append("handled")

    @uninterrupted
    def work():
        signal.raise_signal(signal.SIGTERM)
        events.append("finished")

    before = signal.signal(signal.SIGTERM, handler)
    try:
        work()
    finally:
        assert signal.signal(signal.SIGTERM, before) is handler
    assert events == ["finished", "handled"]
