"""A long drag keeps no more than its last few paths. Synthetic data."""

import gc
import weakref

import pytest
from random_scenes import model

import skyslice as ss
from skyslice.render.renderer import Gesture


@pytest.mark.parametrize("count", [1, 2], ids=["one wall", "two on one leg, in turn"])
def test_the_paths_of_a_drag_are_freed(count, monkeypatch):
    monkeypatch.setattr(Gesture, "renews", lambda self, drift: True)
    fields, scene = model(), ss.Scene(ss.Map(basemap=False), title="")
    t, leg, barbs = fields["t"], [(-30, 30), (0, 50)], fields.wind if count == 1 else None
    walls = [scene.add(ss.VerticalSection(leg, t, t, barbs)) for _ in range(count)]
    scene.camera.orbit(5, 0)
    paths = []
    for step in range(80):
        wall = walls[step % count]
        wall.path = [*leg, (30, 40 + step / 16 + count / 100)]
        scene.draw((320, 200))
        paths.append(weakref.ref(wall.columns))
    gc.collect()
    assert [path for path in paths[:8] if path() is not None] == []
