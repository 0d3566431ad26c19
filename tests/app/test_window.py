"""The real window, on a virtual screen."""

import os
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
from PIL import ImageGrab

pytestmark = pytest.mark.skipif(
    not all(map(shutil.which, ["Xvfb", "xdotool"])), reason="needs Xvfb and xdotool"
)

SCRIPT = """
import skyslice as ss
scene = ss.Scene(ss.Space(), background="blue")
scene.add(ss.LineChain("markers", color="red", marker=ss.Marker("square", 20))).append([1, 0, 0])
scene.camera.look_at((0, -10, 0), (0, 0, 0), fov=45)
scene.show((400, 300))
print("closed")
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
            send("key Escape")
            assert app.communicate(timeout=30)[0] == "closed\n"
        finally:
            app.kill()
