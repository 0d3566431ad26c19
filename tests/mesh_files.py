"""Synthetic data sets on meshes, with a field whose values are known."""

import numpy as np
import xarray as xr
from mesh_samples import spiral
from scipy.spatial import ConvexHull

from skyslice.base.geodesy import direction, lonlat_of

LEVELS = {"plev": ("plev", [85_000.0, 50_000.0], {"units": "Pa"})}
EAST, NORTH = {"units": "degrees_east"}, {"units": "degrees_north"}
UUID = "a27b8de6-18c4-11e4-820a-b5b098c6a5c0"


def triangles(count):
    """Return nodes, the three nodes of each face, and the faces' centres."""
    nodes = spiral(count)
    points = direction(*nodes)
    faces = ConvexHull(points).simplices
    return nodes, faces, lonlat_of(points[faces].sum(axis=1))


def truth(lon, lat):
    """The temperature at 500 hPa. It is 20 K warmer at 850 hPa."""
    return 250 + direction(lon, lat) @ [7.0, 5.0, 3.0]


def temperature(lon, lat, *dims, **attributes):
    values = np.stack([truth(lon, lat) + 20, truth(lon, lat)])
    return xr.Dataset({"t": (("plev", *dims), values, {"units": "K"} | attributes)}, LEVELS)


def icon_grid(count=200, uuid=UUID):
    """Return a grid file's data set, and its cells' centres."""
    nodes, faces, centres = triangles(count)
    variables = {"cell_area": ("cell", np.ones(len(faces)), {"units": "m2"})}
    for name, word, own, corner in zip(
        ("lon", "lat"), ("longitude", "latitude"), centres, nodes, strict=True
    ):
        radians = {"units": "radian", "standard_name": f"grid_{word}"}
        variables[f"c{name}"] = "cell", np.radians(own), radians | {"bounds": f"c{name}_vertices"}
        variables[f"c{name}_vertices"] = ("cell", "nv"), np.radians(corner[faces])
        variables[f"v{name}"] = "vertex", np.radians(corner), radians
    variables["vertex_of_cell"] = ("nv", "cell"), faces.T + 1
    return xr.Dataset(variables, attrs={"uuidOfHGrid": uuid}), centres


def written(folder, **datasets):
    for name, dataset in datasets.items():
        dataset.to_netcdf(folder / f"{name}.nc")
    return [folder / f"{name}.nc" for name in datasets]


def assert_exact(field, lon, lat):
    np.testing.assert_allclose(field.sample(lon, lat, 500), truth(lon, lat), atol=2e-4, rtol=0)
