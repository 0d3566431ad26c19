"""A page of 12 charts as a PDF: a synthetic forecast at 500 hPa, a panel for each of 12 times.

Each has temperature in 20 bands, labelled height contours, barbs, coasts, borders and a graticule,
on a Lambert map, with a letter and its time; the page has one colour bar. Both sides start from the
same NetCDF file on pressure levels, and end with the PDF on disk. The peer is xarray, MetPy and
cartopy, as MetPy's gallery uses them. It gets the Natural Earth lines that skyslice would draw, as
ready geometries, and as many barbs. Its projected lines stay in cartopy's cache from run to run.

`pages.py FOLDER` keeps the two PDFs there.
"""

import gc
import statistics
import sys
import tempfile
import time
from pathlib import Path

import cartopy.crs as ccrs
import cartopy.feature as cfeature
import metpy.xarray  # noqa: F401 - it adds the accessor
import numpy as np
import shapely
import xarray as xr
from matplotlib.figure import Figure
from metpy.units import units
from timing import row

import skyslice as ss
from skyslice.io import natural_earth

REGION, RESOLUTION = (-50, 40, 25, 75), 0.5
PRESSURES = (850, 700, 500, 300)
STEPS, COLUMNS, RUNS = 12, 3, 5
CELSIUS, DECAMETRES = np.arange(-44, -3, 2), np.arange(480, 601, 4)
CRS = "+proj=lcc +lon_0=-5 +lat_0=50 +lat_1=35 +lat_2=65"
BARB_EVERY = 22  # grid points, which gives about as many as skyslice draws


def write_forecast(path):
    fields = ss.demo_fields(RESOLUTION, 12, days=3, region=REGION)
    times, grid = fields["t"].times[:STEPS], fields["t"].grid
    assert len(times) == STEPS
    lon, lat = np.meshgrid(grid.lon, grid.lat)
    dataset = xr.Dataset(
        coords={
            "time": list(times),
            "level": ("level", np.array(PRESSURES, float), {"units": "hPa"}),
            "lat": ("lat", grid.lat, {"units": "degrees_north"}),
            "lon": ("lon", grid.lon, {"units": "degrees_east"}),
        }
    )
    for name in ("t", "z", "u", "v"):
        field = fields[name]
        values = [[field.sample(lon, lat, p, time=t) for p in PRESSURES] for t in times]
        about = {key: getattr(field, key) for key in ("units", "standard_name", "long_name")}
        dataset[name] = ("time", "level", "lat", "lon"), np.float32(values), about
    dataset.to_netcdf(path)


def ours(source, target):
    fields, scene = ss.open_fields(source), ss.Scene(ss.Map(CRS))
    fill = ss.Fill(fields["t"], "viridis", levels=CELSIUS, units="°C")
    lines = ss.Contours(fields["z"], DECAMETRES, units="dam")
    scene.add(ss.HorizontalSection(500, fill, lines, fields.wind))
    ss.Page(scene, COLUMNS, times="all").save(target)


def feature_of(kind):
    """The coarse lines are those that skyslice draws at this size."""
    points = natural_earth.lines(kind, True)
    parts = np.split(points, np.flatnonzero(np.isnan(points[:, 0])))
    parts = [part[~np.isnan(part[:, 0])] for part in parts]
    lines = [shapely.LineString(part) for part in parts if len(part) > 1]
    return cfeature.ShapelyFeature(lines, ccrs.PlateCarree(), facecolor="none", edgecolor="0.25")


def theirs(source, target, features):
    plain = ccrs.PlateCarree()
    lambert = ccrs.LambertConformal(-5, 50, standard_parallels=(35, 65))
    figure = Figure((7.2, 7.6))
    figure.subplots_adjust(0.02, 0.1, 0.98, 0.93, 0.04, 0.15)
    axes = figure.subplots(STEPS // COLUMNS, COLUMNS, subplot_kw={"projection": lambert})
    with xr.open_dataset(source) as dataset:
        level = dataset.metpy.sel(level=500 * units.hPa)
        lon, lat = np.meshgrid(level["lon"], level["lat"])
        # Projecting the grid once is faster than giving cartopy each contour to project.
        x, y, _ = np.moveaxis(lambert.transform_points(plain, lon, lat), -1, 0)
        some = np.s_[::BARB_EVERY, ::BARB_EVERY]
        for index, ax in enumerate(axes.flat):
            step = level.isel(time=index).metpy.quantify()
            t = step["t"].metpy.convert_units("degC").metpy.magnitude
            z = (step["z"] / units.Quantity(9.80665, "m/s**2")).metpy.convert_units("dam")
            u, v = (step[name].metpy.convert_units("knots").metpy.magnitude for name in "uv")
            ax.set_extent((x.min(), x.max(), y.min(), y.max()), lambert)
            filled = ax.contourf(x, y, t, CELSIUS, cmap="viridis", extend="both")
            lines = ax.contour(x, y, z.metpy.magnitude, DECAMETRES, colors="k", linewidths=0.5)
            ax.clabel(lines, fontsize=5)
            ax.barbs(
                lon[some], lat[some], u[some], v[some], transform=plain, length=3.5, linewidth=0.3
            )
            for feature in features:
                ax.add_feature(feature, linewidth=0.3)
            ax.gridlines(linewidth=0.3)
            valid = step["time"].dt.strftime("%Y-%m-%d %H:%M UTC").item()
            ax.set_title(f"({chr(97 + index)}) {valid}", loc="left", size=7.5, y=1)
    bar = figure.add_axes((0.2, 0.06, 0.6, 0.012))
    figure.colorbar(filled, bar, orientation="horizontal", label="Temperature (°C)")
    figure.suptitle("Temperature (°C) at 500 hPa")
    figure.savefig(target)


def seconds_of(work, *arguments):
    gc.collect()  # so that neither side tidies up after the other
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def main(folder):
    source = folder / "forecast.nc"
    if not source.exists():
        write_forecast(source)
    features = [feature_of("coasts"), feature_of("borders")]
    pairs = [
        (
            seconds_of(ours, source, folder / "skyslice.pdf"),
            seconds_of(theirs, source, folder / "cartopy.pdf", features),
        )
        for _ in range(1 + RUNS)  # the first fills the caches of both
    ]
    own, peer = (1000 * statistics.median(each) for each in zip(*pairs[1:], strict=True))
    row("A page of 12 charts, as a PDF", own, "xarray, MetPy and cartopy", peer, times=3)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1] if sys.argv[1:] else temporary))
