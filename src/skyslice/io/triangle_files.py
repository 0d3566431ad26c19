"""Reads the triangles of a small model, such as a spacecraft's, with trimesh."""

import io

import numpy as np

from skyslice.base.arrays import Floats, Integers
from skyslice.base.errors import FileError
from skyslice.io.files import PathLike, find_files

SUFFIXES = (".obj", ".stl", ".ply", ".glb", ".gltf")
MOST_BYTES, MOST_TRIANGLES = 50_000_000, 1_000_000


def read_mesh(source: PathLike) -> tuple[Floats, Integers]:
    """Return a file's (n, 3) vertices and (m, 3) triangles. No other file is opened for it."""
    file, *others = find_files(source)
    if others:
        raise FileError(f"{source} names {1 + len(others)} files, and a mesh is one.")
    if (suffix := file.path.suffix.lower()) not in SUFFIXES:
        raise FileError(f"{file} is no mesh file: its name must end in {', '.join(SUFFIXES)}.")
    if file.size > MOST_BYTES:
        raise FileError(f"{file} is over {MOST_BYTES / 1e6:g} MB. Simplify the mesh.")
    import trimesh  # slow to import

    content = file.path.read_bytes()
    if suffix == ".obj":  # whose comments may be in any encoding
        content = content.decode("utf-8-sig", "replace").encode()
    try:
        with np.errstate(all="ignore"):
            parts = trimesh.load_scene(
                io.BytesIO(content), suffix[1:], process=False, skip_materials=True
            )
            placed = [parts.graph[node] for node in parts.graph.nodes_geometry]
            meshes = [
                (trimesh.transform_points(part.vertices, matrix), part.faces)
                for matrix, name in placed
                if isinstance(part := parts.geometry[name], trimesh.Trimesh)
            ]
    except Exception as error:  # trimesh has no error of its own
        mend = "Save it as one .glb" if suffix == ".gltf" else "Export it again"
        raise FileError(f"{file} cannot be read as {suffix[1:].upper()}. {mend}.") from error
    return _joined(str(file), [(points, faces) for points, faces in meshes if len(faces)])


def _joined(name: str, meshes: list[tuple[Floats, Integers]]) -> tuple[Floats, Integers]:
    count = sum(len(faces) for _, faces in meshes)
    if not count:
        raise FileError(f"{name} holds no triangles.")
    if count > MOST_TRIANGLES:
        raise FileError(f"{name} has over {MOST_TRIANGLES:,} triangles. Simplify the mesh.")
    for points, faces in meshes:
        if not (np.isfinite(points).all() and 0 <= faces.min() <= faces.max() < len(points)):
            raise FileError(f"{name} has a triangle with a missing corner. Export it again.")
    firsts = np.cumsum([0, *[len(points) for points, _ in meshes[:-1]]])
    triangles = [faces + first for (_, faces), first in zip(meshes, firsts, strict=True)]
    vertices = np.concatenate([points for points, _ in meshes])
    return np.array(vertices, np.float64), np.array(np.concatenate(triangles), np.int64)
