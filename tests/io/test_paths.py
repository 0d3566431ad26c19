"""Finding inputs whose names hold a glob's characters, and writing over what is there."""

import importlib.util
import json
import os
import shlex
import stat
import sys
import threading

import numpy as np
import pytest
from processes import run_python, without_privileges
from synthetic_data import LAGRANTO, by_level, isobaric

import skyslice as ss
from skyslice.io.files import find_files
from skyslice.io.writing import check_writable, whole_file

SIZE = (64, 40)


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = os.umask(0o022)
    yield
    os.umask(before)


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


def write(path, text="new"):
    with whole_file(path) as partial:
        partial.write_text(text)


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("data [v2]/*.nc", ["data [v2]/a.nc", "data [v2]/b.nc"]),
        ("data [v2]/[a].nc", ["data [v2]/a.nc"]),
        ("data [v3]/*.nc", ["data v/c.nc"]),
        ("d*/[ac].nc", ["data [v2]/a.nc", "data v/c.nc"]),
        ("run[1]_*.nc", ["run[1]_00.nc"]),
        ("run[12]_*.nc", ["run1_00.nc"]),
        ("*/x[0].nc", ["why?/x[0].nc"]),
        ("why?/*", ["why?/x[0].nc"]),
        ("data [v2]/../run1*", ["data [v2]/../run1_00.nc"]),
    ],
)
def test_a_glob_takes_names_that_exist_as_they_are(tmp_path, pattern, expected):
    names = "data [v2]/a.nc,data [v2]/b.nc,data [v2]/.h.nc,data v/c.nc,run[1]_00.nc,run1_00.nc"
    for name in [*names.split(","), "why?/x[0].nc", "whys/y.nc"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("x")
    for given in (pattern, tmp_path / pattern):
        assert [file.path for file in find_files(given)] == [tmp_path / name for name in expected]


@pytest.mark.parametrize("name", ["none/*.nc", "a\0b", "x" * 5000, "a/" * 1500 + "*"])
def test_a_pattern_that_finds_nothing_is_an_error(name):
    with pytest.raises(ss.FileError, match="no such file"):
        find_files(name)


@pytest.mark.parametrize("name", ["t[0].nc", "t[0].zarr"])
def test_a_scene_of_files_with_brackets_opens_again(tmp_path, name):
    (folder := tmp_path / "data [v2]").mkdir()
    dataset = isobaric(by_level(280, 250))
    (dataset.to_zarr if "zarr" in name else dataset.to_netcdf)(folder / name)
    scene = ss.Scene()
    scene.add(ss.HorizontalSection(500, fill=ss.open_fields("data [v2]/t*")["t"]))
    scene.save(folder / "scene [a].json")
    for data in (None, "data [v2]/t*"):
        (level,) = ss.load_scene("data [v2]/s*.json", data).layers
        np.testing.assert_array_equal(level.values()["t"], 250)


def test_a_missing_package_is_named_in_a_command_for_this_python(tmp_path, monkeypatch):
    isobaric(by_level(280, 250)).to_zarr("t.zarr")
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(ss.FileError) as caught:
        ss.open_fields("t.zarr")
    command = shlex.split(str(caught.value).partition("needs: ")[2])
    assert command == [sys.executable, "-m", "pip", "install", "zarr"]


@pytest.mark.parametrize("suffix", ["png", "gif", "mp4", "pdf", "json", "nc", "csv"])
def test_a_private_file_stays_private_while_it_is_replaced(tmp_path, monkeypatch, suffix):
    (path := tmp_path / f"out.{suffix}").write_text("old")
    path.chmod(0o600)
    modes, chmod = [], type(path).chmod
    monkeypatch.setattr(
        type(path), "chmod", lambda file, mode: (modes.append(mode_of(file)), chmod(file, mode))
    )
    scene = ss.Scene()
    scene.add(ss.HorizontalSection(500, fill=ss.demo_fields(10, 4)["t"]))
    scene.add(ss.Trajectories(ss.demo_tracks(2)[:1]))
    scene.add(ss.LineChain()).append([[0, 0, 0], [1, 1, 1]])
    if suffix in ("nc", "csv"):
        ss.save_tracks(ss.demo_tracks(2), path)
    elif suffix in ("gif", "mp4"):
        scene.save(path, SIZE, camera="orbit", frames=2)
    else:
        scene.save(path, SIZE if suffix == "png" else None)
    assert path.stat().st_size > 100
    assert set(modes) == {mode_of(each) for each in tmp_path.iterdir()} == {0o600}


@pytest.mark.parametrize("mode", [0o640, 0o664, 0o755])
def test_a_file_keeps_its_mode_and_a_new_one_follows_the_umask(tmp_path, mode):
    write(path := tmp_path / "a", "old")
    assert mode_of(path) == 0o644
    path.chmod(mode)
    write(path)
    assert (path.read_text(), mode_of(path)) == ("new", mode)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_a_file_keeps_its_owner_or_else_its_group_gains_nothing(tmp_path):
    for name in "ab":
        write(tmp_path / name, "old")
        os.chown(tmp_path / name, 1234 if name == "a" else 0, 5678)
        (tmp_path / name).chmod(0o640)
    write("a")
    code = """
        from skyslice.io.writing import whole_file
        with whole_file("b") as partial:
            partial.write_text("new")
    """
    run_python(code, tmp_path, before=without_privileges())
    a, b = (tmp_path / "a").stat(), (tmp_path / "b").stat()
    assert (a.st_uid, a.st_gid, stat.S_IMODE(a.st_mode)) == (1234, 5678, 0o640)
    assert (b.st_gid, stat.S_IMODE(b.st_mode)) == (0, 0o600)


def test_a_symbolic_link_is_followed_and_a_hard_link_left(tmp_path):
    write(file := tmp_path / "file", "old")
    (tmp_path / "soft").symlink_to("file")
    (tmp_path / "hard").hardlink_to(file)
    for name in ("soft", "hard"):
        with pytest.raises(ss.FileError, match="one of the inputs"):
            check_writable(name, [file])
    write("soft")
    assert (tmp_path / "soft").is_symlink()
    assert (file.read_text(), (tmp_path / "hard").read_text()) == ("new", "old")


def test_a_pipe_is_fed_and_stays_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "out.csv")
    received = []
    reader = threading.Thread(target=lambda: received.append(pipe.read_bytes()), daemon=True)
    reader.start()
    check_writable(pipe)
    for path in (pipe, "plain.csv"):
        ss.save_tracks(ss.demo_tracks(2), path)
    reader.join(10)
    assert pipe.is_fifo()
    assert received == [(tmp_path / "plain.csv").read_bytes()]


def test_a_link_to_an_open_pipe_is_fed(tmp_path):
    """As with /dev/stdout, which leads to a name that is in no folder."""
    reading, writing = os.pipe()
    (tmp_path / "out").symlink_to(f"/dev/fd/{writing}")
    write("out")
    os.close(writing)
    with os.fdopen(reading) as pipe:
        assert pipe.read() == "new"


def test_a_scene_is_not_saved_over_a_file_that_it_shows(tmp_path):
    (tmp_path / "parcels.json").write_text(LAGRANTO)
    isobaric(by_level(280, 250)).to_netcdf("model.png")
    scene = ss.Scene()
    scene.add(ss.Trajectories(ss.open_tracks("parcels.json")))
    scene.add(ss.HorizontalSection(500, contours=2 * ss.open_fields("model.png")["t"]))
    for name in ("parcels.json", "model.png"):
        with pytest.raises(ss.FileError, match="one of the inputs"):
            scene.save(name)
    scene.save("scene.json")
    ss.load_scene("scene.json").save("scene.json")


def test_a_bad_target_is_found_before_any_work(tmp_path):
    """The model file is no such thing, and the scene cannot be drawn: any work would say so."""
    (tmp_path / "model").write_text("nonsense")
    (tmp_path / "shut").mkdir(0o555)
    for suffix in ("png", "mp4", "pdf", "json", "nc", "ftml"):
        (tmp_path / f"folder.{suffix}").mkdir()
        (tmp_path / f"input.{suffix}").symlink_to("model")
        (tmp_path / f"kept.{suffix}").touch(0o444)
    code = """
        import contextlib, io, json, sys
        import skyslice as ss
        from skyslice import cli
        from skyslice.presets import demo_file
        from skyslice.viewpoint import Viewpoint

        Viewpoint.snapshot = demo_file.write_forecast = None
        route = "--path 0,40/0,50 --flight-levels 300 --departure 2024-01-15T09:00 --speed 9kt"
        commands = {
            "render model": "png mp4 pdf json", "sample model --fields t": "nc",
            "parcels model": "nc", f"legs model {route}": "ftml", "demo": "png nc",
        }
        said = []
        for name in ("shut/a", "folder", "kept", "input"):
            for command, suffixes in commands.items():
                for suffix in suffixes.split() if (name, command) != ("input", "demo") else ():
                    sys.argv = ["skyslice", *command.split(), "-o", f"{name}.{suffix}"]
                    with contextlib.redirect_stderr(io.StringIO()) as errors:
                        with contextlib.suppress(SystemExit):
                            cli.main()
                    said.append((name, errors.getvalue()))
        for name in ("shut/a", "folder", "kept"):
            try:
                ss.demo_scene().save(f"{name}.mp4")
            except ss.FileError as error:
                said.append((name, str(error)))
        print(json.dumps(said))
    """
    said = json.loads(run_python(code, tmp_path, before=without_privileges()).stdout)
    causes = {
        "shut/a": "Permission denied",
        "folder": "it is a folder",
        "kept": "it is read-only",
        "input": "is one of the inputs",
    }
    assert len(said) == 37
    assert [(name, text) for name, text in said if causes[name] not in text] == []
