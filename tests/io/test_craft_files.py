"""Mesh files for a craft, and its quaternions."""

import struct

import numpy as np
import pytest

import skyslice as ss
from skyslice.io import triangle_files
from skyslice.io.attitude_files import read_attitudes
from skyslice.io.triangle_files import read_mesh

SQUARE = np.array([[0, 0, 0], [2, 0, 0], [2, 3, 0], [0, 3, 0]])
HALVES = SQUARE[[[0, 1, 2], [0, 2, 3]]]
CORNERS = "".join(f"{x} {y} {z}\n" for x, y, z in SQUARE)
VERTICES = "".join(f"v {line}\n" for line in CORNERS.splitlines())
FACET = "facet normal 0 0 1\nouter loop\n" + "vertex {} {} {}\n" * 3 + "endloop\nendfacet\n"
PLY_HEAD = (
    "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\n"
    "property float z\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n"
)
FILES = {
    "quad.obj": f"# Größe\nmtllib absent.mtl\n{VERTICES}usemtl a\nf 1 2 3 4\n".encode("latin-1"),
    "parts.OBJ": f"{VERTICES}vn 0 0 1\nusemtl a\nf 1//1 2//1 3//1\nusemtl b\nf -4 -2 -1\n".encode(),
    "text.stl": f"solid a\n{''.join(FACET.format(*t.flat) for t in HALVES)}endsolid a\n".encode(),
    "binary.stl": b"solid".ljust(80)
    + struct.pack("<I", 2)
    + b"".join(struct.pack("<12fH", 0, 0, 1, *each.flat, 0) for each in HALVES),
    "quad.ply": f"{PLY_HEAD}{CORNERS}4 0 1 2 3\n".encode(),
}


def area_of(vertices, triangles):
    a, b, c = vertices[triangles.T]
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2


@pytest.mark.parametrize("name", FILES)
def test_each_format_gives_the_square(tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name])
    vertices, triangles = read_mesh(tmp_path / name)
    assert area_of(vertices, triangles) == 6
    assert vertices.max(axis=0).tolist() == [2, 3, 0]


def test_the_parts_of_a_glb_stand_where_its_nodes_put_them(tmp_path):
    import trimesh

    parts = trimesh.Scene()
    for x in (0, 10):
        shift = trimesh.transformations.translation_matrix((x, 0, 0))
        parts.add_geometry(trimesh.Trimesh(SQUARE, [[0, 1, 2], [0, 2, 3]]), transform=shift)
    parts.export(tmp_path / "two.glb")
    vertices, triangles = read_mesh(tmp_path / "two.glb")
    assert (area_of(vertices, triangles), vertices[:, 0].max()) == (12, 12)


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.step", b"ISO-10303", "must end in .obj"),
        ("a.obj", VERTICES.encode(), "no triangles"),
        ("a.obj", f"{VERTICES}f 1 2 9\n".encode(), "Export it again"),
        ("a.obj", b"v nan 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "missing corner"),
        ("a.stl", FILES["binary.stl"][:-20], "a.stl"),
        ("a.glb", b"glTF" + bytes(40), "cannot be read as GLB"),
        ("a.ply", f"{PLY_HEAD}{CORNERS}3 0 1 7\n".encode(), "Export it again"),
    ],
)
def test_bad_files_are_refused(tmp_path, name, content, words):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ss.FileError, match=words):
        read_mesh(tmp_path / name)


@pytest.mark.parametrize("limit", ["MOST_BYTES", "MOST_TRIANGLES"])
def test_a_large_mesh_is_refused(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(triangle_files, limit, 1)
    (tmp_path / "a.ply").write_bytes(FILES["quad.ply"])
    with pytest.raises(ss.FileError, match="Simplify"):
        read_mesh(tmp_path / "a.ply")


def test_quaternions_are_read_by_their_columns_names(tmp_path):
    (path := tmp_path / "a.csv").write_text(
        "Time, qw, qx, qy, qz\n2026-04-06T12:00+01:00,4,1,2,3\n"
    )
    times, quaternions = read_attitudes(path)
    assert times == [np.datetime64("2026-04-06T11:00")] and quaternions.tolist() == [[1, 2, 3, 4]]
    path.write_text("time,q1,q2,q3,q4\n2026-04-06,0,0,0,1\n")
    with pytest.raises(ss.FileError, match="qx, qy, qz, qw"):
        read_attitudes(path)
