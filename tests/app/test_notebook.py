"""The widget, in a real kernel."""

import base64
import io

import numpy as np
import pytest
from PIL import Image

nbclient, nbformat = map(pytest.importorskip, ["nbclient", "nbformat"])

CELLS = [
    """
import asyncio, io, json, PIL.Image
import skyslice as ss
scene = ss.Scene(ss.Space(), background="blue")
view = scene.show((400, 300), block=False, panels=False)
frames = []
view.widget.send = lambda content, buffers: frames.append(PIL.Image.open(io.BytesIO(buffers[0])))

async def wait_for(color):
    while not frames or frames[-1].getpixel((200, 150)) != color:
        view.widget._handle_custom_msg('{"event_type": "shown"}', [])
        await asyncio.sleep(0.05)

size = {"event_type": "resize", "width": 400, "height": 300, "ratio": 1}
view.widget._handle_custom_msg(json.dumps(size), [])
await wait_for((0, 0, 255))
""",
    "scene.background = 'red'",
    "await wait_for((255, 0, 0))",
]


def test_the_widget_follows_later_cells_and_leaves_a_still(tmp_path):
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS)))
    nbclient.execute(notebook, cwd=tmp_path, timeout=120)
    (shown,) = [each.data for each in notebook.cells[0].outputs if "data" in each]
    assert "application/vnd.jupyter.widget-view+json" in shown
    still = np.asarray(Image.open(io.BytesIO(base64.b64decode(shown["image/png"]))))
    assert still.shape == (300, 400, 3) and (still == (255, 0, 0)).all()
