"""What a release stored opens whole in every later one.

Each folder here was written by tools/write_stored_samples.py with that release, from synthetic
data, and is never changed.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import stored_contents

import skyslice as ss

CONTENTS = {
    f"{path.parent.name}/{name}": held
    for path in sorted(Path(__file__).parent.glob("*/contents.json"))
    for name, held in json.loads(path.read_text()).items()
}
SCENES = [name for name in CONTENTS if name.endswith(".json")]
TRACKS = [name for name in CONTENTS if name not in SCENES]


def assert_holds(found, stored, where=""):
    """A later version may add attributes, but loses and changes none."""
    if isinstance(stored, dict):
        assert stored.keys() <= found.keys(), where
        for key in stored:
            assert_holds(found[key], stored[key], f"{where}.{key}")
    elif isinstance(stored, list):
        assert len(found) == len(stored), where
        for index, pair in enumerate(zip(found, stored, strict=True)):
            assert_holds(*pair, f"{where}[{index}]")
    elif isinstance(stored, float):
        computed = ".values" in where
        assert found == pytest.approx(stored, rel=1e-5 if computed else 1e-10, abs=0), where
    else:
        assert found == stored, where


def copy_of(name, tmp_path):
    """In another folder, since users move theirs."""
    release, file = name.split("/")
    return shutil.copytree(Path(__file__).parent / release, tmp_path / "moved") / file


@pytest.mark.parametrize("name", TRACKS)
def test_saved_tracks_open_whole(name, tmp_path):
    tracks = ss.open_tracks(copy_of(name, tmp_path))
    assert_holds(stored_contents.plain(tracks), CONTENTS[name])


@pytest.mark.parametrize("name", SCENES)
def test_a_saved_scene_opens_whole_and_survives_being_saved_again(name, tmp_path):
    scene = ss.load_scene(path := copy_of(name, tmp_path))
    assert_holds(stored_contents.of_scene(scene), CONTENTS[name])
    picture = scene.snapshot((240, 160))
    assert len(np.unique(picture.reshape(-1, 4), axis=0)) > 20
    scene.save(again := path.with_name("again.json"))
    assert_holds(stored_contents.of_scene(ss.load_scene(again)), CONTENTS[name])
