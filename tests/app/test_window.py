"""The real window, on a virtual screen."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import ImageGrab

pytestmark = pytest.mark.skipif(
    not all(map(shutil.which, ["Xvfb", "xdotool"])), reason="needs Xvfb and xdotool"
)

SCRIPT = """
import skyslice as ss
scene = ss.Scene(ss.Space(), background="blue")
chain = scene.add(ss.LineChain("markers", color="red", marker=ss.Marker("square", 20)))
scene.camera.look_at((0, -10, 0), (0, 0, 0), fov=45)
window = scene.show((400, 300), block=False, panels=False)
chain.append([1, 0, 0])
window.run()
print("closed")
"""


QT = """
from PySide6.QtTest import QTest
from qt_program import QtCore, level, row, scene, slider

views = [row.itemAt(index).widget() for index in (1, 2)]

def pictures():
    while any(view.viewer.wants_frame or not view.viewer.resting for view in views):
        QTest.qWait(50)
    return [view.grab().toImage() for view in views]

before = pictures()
slider.setValue(400)
assert all(old != new for old, new in zip(before, pictures()))
eye = scene.camera.eye
QTest.mousePress(views[0], QtCore.Qt.LeftButton, pos=QtCore.QPoint(20, 500))
pictures()
QTest.mouseMove(views[0], QtCore.QPoint(120, 500))
pictures()
assert level.pressure == 400 and (scene.camera.eye != eye).any()
assert not any(view.viewer.session.messages for view in views)
"""


@pytest.fixture
def display():
    command = [
        "Xvfb",
        "-displayfd",
        "1",
        "-screen",
        "0",
        "400x300x24",
        "-nolisten",
        "tcp",
        "-noreset",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield ":" + server.stdout.readline().strip()
        server.terminate()


def wait_for_marker(display, x, y):
    deadline, found = time.monotonic() + 60, None
    while time.monotonic() < deadline:
        rows, columns = np.nonzero(
            np.all(np.asarray(ImageGrab.grab(xdisplay=display)) == (255, 0, 0), axis=-1)
        )
        found = (columns.mean() + 0.5, rows.mean() + 0.5) if len(rows) else None
        if found and np.hypot(found[0] - x, found[1] - y) < 1.5:
            return
        time.sleep(0.1)
    pytest.fail(f"The marker is at {found}, not at {x, y}.")


def cpu_seconds(process):
    user, system = Path(f"/proc/{process}/stat").read_text().split()[13:15]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def test_the_qt_example_shows_two_live_views(tmp_path):
    pytest.importorskip("PySide6.QtWidgets", exc_type=ImportError)
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    examples = Path(__file__).parents[2] / "examples"
    subprocess.run(
        [sys.executable, "-c", QT], cwd=examples, env=environment, check=True, timeout=120
    )


def test_orbit_pan_zoom_and_close(display):
    environment = os.environ | {"DISPLAY": display, "WAYLAND_DISPLAY": ""}

    def send(line):
        subprocess.run(["xdotool", *line.split()], env=environment, check=True)

    unit = 150 / np.tan(np.radians(22.5)) / 10
    with subprocess.Popen(
        [sys.executable, "-c", SCRIPT], env=environment, stdout=subprocess.PIPE, text=True
    ) as app:
        try:
            wait_for_marker(display, 200 + unit, 150)
            send(
                "mousemove 300 50 sleep 0.2 mousedown 1 sleep 0.2 mousemove 0 50 sleep 0.2 mouseup "
                "1"
            )
            wait_for_marker(display, 200, 150)  # a quarter turn
            send(
                "mousemove 100 50 sleep 0.2 mousedown 3 sleep 0.2 mousemove 145 50 sleep 0.2 "
                "mouseup 3"
            )
            wait_for_marker(
                display, 250, 150
            )  # 45 pixels at the target; the marker is a tenth nearer
            send("mousemove 200 150 sleep 0.2 click --repeat 4 --delay 100 4")
            wait_for_marker(display, 200 + 45 * 10 / 4, 150)  # at half the distance
            time.sleep(1)
            before = cpu_seconds(app.pid)
            time.sleep(1)
            assert cpu_seconds(app.pid) - before < 0.1
            send("key ctrl+q")
            assert app.communicate(timeout=30)[0] == "closed\n"
        finally:
            app.kill()
