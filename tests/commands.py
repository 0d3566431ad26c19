"""Runs commands in this process, on a folder of small synthetic inputs of every kind."""

import contextlib
import io
import sys
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np
import typer
import xarray as xr
from analytic import at, dataset, plane
from track_samples import TLE

import skyslice as ss
from skyslice import cli

ROUTE = "--path 0,34/0,48 --flight-levels 300 --speed 200m/s"
_COMMAND = typer.main.get_command(cli.app)  # which typer would build anew for each call
_LON, _LAT = np.arange(-10.0, 11, 2), np.arange(30.0, 51, 2)
_FLIGHTS = """time,callsign,lon,lat,pressure,ozone [ppb]
2024-03-01 01:00,UP,-6,40,900,30
2024-03-01 07:00,UP,6,42,300,80
2024-03-01 01:00,LEVEL,-6,36,600,40
2024-03-01 07:00,LEVEL,6,34,600,50
"""


class Result(NamedTuple):
    status: int
    out: str
    error: str


def run(line):
    words = line.split() if isinstance(line, str) else line
    with (
        mock.patch.object(sys, "argv", ["skyslice", *words]),
        mock.patch.object(cli, "app", _COMMAND),
        contextlib.redirect_stdout(io.StringIO()) as out,
        contextlib.redirect_stderr(io.StringIO()) as error,
    ):
        try:
            cli.main()
        except SystemExit as stop:
            return Result(stop.code, out.getvalue(), error.getvalue())
    raise AssertionError("main must exit")


def forecast(hours=(0, 6, 12), offset=0.0, lon=_LON):
    """Hours count from 1 March 2024, a Friday. The temperature is `plane` plus `offset`."""
    data = dataset(
        hours,
        lat=_LAT,
        lon=lon,
        t=lambda h, p, y, x: plane(h, p, y, x) + offset,
        gh=lambda h, p, y, x: 7000 * np.log(1000 / p) + 5 * y + offset,
        u=lambda h, p, y, x: 10 + h / 6 + offset + 0 * x,
        v=1,
        w=-0.05,
    )
    ground = np.broadcast_to(100 + 5 * lon, (len(_LAT), len(lon)))
    data["orog"] = ("lat", "lon"), ground, {"standard_name": "surface_altitude", "units": "m"}
    data["skin"] = data["t"].isel(level=-1, drop=True).drop_attrs().assign_attrs(units="K")
    return data


def write_inputs():
    """Write the inputs into the working folder."""
    forecast().to_netcdf("model")
    forecast((6, 12, 18), 1).to_netcdf("later")
    members = xr.DataArray([3, 4], dims="number", attrs={"standard_name": "realization"})
    xr.concat([forecast(), forecast(offset=2)], members.rename("number")).to_netcdf("ensemble")
    Path("flights").write_text(_FLIGHTS)
    Path("flight").write_text("".join(_FLIGHTS.splitlines(keepends=True)[:3]))
    Path("orbit").write_text(TLE)
    corners = [(-6, 36), (0, 44), (6, 40)]
    names = ["LIS", "", "BCN"]
    route = ss.Route(corners, [200, 300, 250], names=names, departure=at(7), speed=200)
    ss.save_tracks(route, "plan.ftml")
    line = f"render model {ROUTE} --departure 2024-03-01T07 --level 500 --fill t -o scene.json"
    assert run(line).status == 0
