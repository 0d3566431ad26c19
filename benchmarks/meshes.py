"""The Mesh scene: 3.1 million synthetic cells on 90 levels, in a NetCDF file.

The cells are HEALPix's at zoom 9: once by their numbers, and once shuffled and known only by their
centres. The peer is uxarray's `to_raster` and matplotlib's `imshow`. It takes the nearest cell on a
stored level, and is given the shuffled cells' corners. Its next level is timed twice: plainly, and
with the first one's `pixel_mapping`.

Each first picture is made in a new process with an empty cache folder, from the opening of the
file. Before it, each side draws a small mesh, so that imports and compiling are not counted.
"""

import importlib.util
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time

import healpix
import netCDF4
import numpy as np
from stored_forecast import shared_folder
from timing import SIZE, frame_ms, median_ms, on_gpu, row

KINDS = {"healpix": "HEALPix", "centres": "unordered centres"}
LEVELS = np.geomspace(10, 1000, 90)  # hPa
NEXT_LEVELS = 5


def shuffle_of(nside):
    return np.random.default_rng(nside).permutation(12 * nside**2)


def stored(kind, nside):
    path = shared_folder() / f"{kind}-{nside}.nc"
    if path.exists():
        return path
    pixels = np.arange(12 * nside**2) if kind == "healpix" else shuffle_of(nside)
    lon, lat = healpix.pix2ang(nside, pixels, nest=True, lonlat=True)
    x, y = np.radians([lon, lat])
    weather = 6 * np.sin(5 * x) * np.sin(2 * y) ** 2 + np.sin(90 * x) * np.sin(70 * y) * np.cos(y)
    weather = np.float32(30 * np.cos(y) ** 2 + weather)
    with netCDF4.Dataset(unfinished := path.with_suffix(".part"), "w") as file:
        file.createDimension("level", len(LEVELS))
        file.createDimension("cell", len(pixels))
        file.createVariable("level", "f8", "level").units = "hPa"
        file["level"][:] = LEVELS
        t = file.createVariable("t", "f4", ("level", "cell"), fill_value=False)
        t.setncatts({"units": "K", "standard_name": "air_temperature"})
        for index, pressure in enumerate(LEVELS):
            t[index] = weather + np.float32(265 * (max(pressure, 200) / 1000) ** 0.19)
        if kind == "healpix":
            t.grid_mapping, mapping = "crs", file.createVariable("crs", "i4")
            mapping.grid_mapping_name = "healpix"
            mapping.setncatts({"healpix_nside": nside, "healpix_order": "nest"})
        else:
            t.coordinates = "lon lat"
            for name, values, units in (
                ("lon", lon, "degrees_east"),
                ("lat", lat, "degrees_north"),
            ):
                file.createVariable(name, "f8", "cell").units = units
                file[name][:] = values
    return unfinished.rename(path)


def our_pictures(kind, nside):
    """Return a function that opens the file, and then gives one that draws a level."""
    import skyslice as ss

    def begin():
        scene = ss.Scene(ss.Map())
        level = scene.add(ss.HorizontalSection(500, ss.open_fields(stored(kind, nside))["t"]))
        scene.camera.orthographic = True
        scene.camera.frame(0, 90)

        def draw(index):
            level.pressure = LEVELS[index]
            scene.snapshot(SIZE)

        return draw

    return begin


def peer_pictures(kind, nside):
    import cartopy.crs as ccrs
    import uxarray as ux
    import xarray as xr
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    if kind == "centres":
        known = ux.Grid.from_healpix(nside.bit_length() - 1, pixels_only=False)
        corners = known.face_node_connectivity.values[shuffle_of(nside)]
        topology = known.node_lon.values, known.node_lat.values, corners

    def begin():
        dataset = xr.open_dataset(stored(kind, nside))
        if kind == "healpix":
            t = ux.UxDataset.from_healpix(dataset)["t"]
        else:
            places = {"face_lon": dataset["lon"].values, "face_lat": dataset["lat"].values}
            grid = ux.Grid.from_topology(*topology, fill_value=-1, **places)
            t = ux.UxDataset(dataset.rename(cell="n_face"), uxgrid=grid)["t"]
        canvas, mapping = FigureCanvasAgg(Figure(np.divide(SIZE, 100), dpi=100)), None

        def draw(index, is_mapped=False):
            nonlocal mapping
            canvas.figure.clear()
            axes = canvas.figure.add_subplot(projection=ccrs.PlateCarree())
            axes.set_global()
            raster, mapping = t.isel(level=index).to_raster(
                axes, pixel_mapping=mapping if is_mapped else None, return_pixel_mapping=True
            )
            axes.imshow(raster, origin="lower", extent=axes.get_xlim() + axes.get_ylim())
            canvas.draw()

        return draw

    return begin


def time_pictures(side, kind, nside):
    """Print the ms of the first picture and of the next: usual, slowest, and with a mapping."""
    pictures = {"ours": our_pictures, "peer": peer_pictures}[side]
    pictures(kind, 64)()(75)
    begin = pictures(kind, nside)
    moments = [time.perf_counter()]
    draw = begin()
    draw(75)
    moments.append(time.perf_counter())
    for index in range(NEXT_LEVELS):
        draw(77 + 2 * index)
        moments.append(time.perf_counter())
    first, *later = 1000 * np.diff(moments)
    mapped = median_ms(lambda index: draw(77 + index, True), most=5) if side == "peer" else None
    print(json.dumps([first, statistics.median(later), max(later), mapped]))


def time_opening(nside):
    """Print the ms and the MB that it takes to open a mesh and have a first value."""
    import tracemalloc

    import skyslice as ss

    ss.open_fields(stored("centres", 64))["t"].sample(10, 50, 500)
    found = []
    for is_traced in (False, True):
        os.environ["SKYSLICE_CACHE"] += "/empty"
        if is_traced:
            tracemalloc.start()
        start = time.perf_counter()
        ss.open_fields(stored("centres", nside))["t"].at_level(75).sample(10, 50)
        found.append(1000 * (time.perf_counter() - start))
    print(json.dumps([found[0], tracemalloc.get_traced_memory()[1] / 1e6]))


def in_new_process(*arguments):
    with tempfile.TemporaryDirectory() as cache:
        command = [sys.executable, __file__, *map(str, arguments)]
        said = subprocess.check_output(command, env=os.environ | {"SKYSLICE_CACHE": cache})
    return json.loads(said.splitlines()[-1])


def compare_pictures(kind, nside):
    first, later, slowest, _ = in_new_process("ours", kind, nside)
    name, theirs = f"Mesh, {KINDS[kind]}", [None] * 4
    if has_peer := importlib.util.find_spec("uxarray"):
        theirs = in_new_process("peer", kind, nside)
    peer, targets = has_peer and "uxarray", (3, 10) if has_peer and not on_gpu() else (None, None)
    row(f"{name}, the first picture of a level", first, peer, theirs[0], times=targets[0])
    row("… the next level", later, peer, theirs[1], times=targets[1])
    if has_peer:
        row("… beside a peer that keeps its pixels' cells", later, peer, theirs[3])
    row("… the slowest of those", slowest)


def drag(kind, nside):
    import skyslice as ss

    t, most = ss.open_fields(stored(kind, nside))["t"], 8 if on_gpu() else None
    scene = ss.Scene(ss.Map())
    level = scene.add(ss.HorizontalSection(500, t, t))

    def move_level(index):
        level.pressure = 500 + 90 * np.sin(0.7 * index + 1)
        assert scene.draw(SIZE).sections_sampled >= 1

    def move_waypoint(index):
        wall.path = [(-80, 40), (-15 + 3 * np.sin(0.7 * index), 62 + 0.01 * index), (50, 40)]
        assert scene.draw(SIZE).sections_sampled >= 1

    for index in range(100, 108):
        move_level(index)
    scene.camera.hold()
    row("… a level with labelled contours dragged", frame_ms(move_level), most=most)
    scene.remove(level)
    wall = scene.add(ss.VerticalSection([(-80, 40), (-15, 62), (50, 40)], t, t))
    scene.camera.frame()
    scene.camera.hold()
    row("… a waypoint of a 10,000 km section dragged", frame_ms(move_waypoint), most=most)


def measure(nside):
    for kind in KINDS:
        for each in (64, nside):
            stored(kind, each)
        compare_pictures(kind, nside)
        drag(kind, nside)
    stored("centres", nside // 4)
    few, many = (in_new_process("opening", each) for each in (nside // 4, nside))
    for index, what in enumerate(("time", "memory")):
        work = f"… 16 times the cells: the {what} to open them and have a value"
        row(work, many[index] / few[index], unit="times", most=19.2)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["opening", nside]:
            time_opening(int(nside))
        case [side, kind, nside]:
            time_pictures(side, kind, int(nside))
        case sizes:
            measure(int(sizes[0]) if sizes else 512)
