"""Air parcels against the same RK4 on SciPy's RegularGridInterpolator, in a synthetic forecast."""

import time
import tracemalloc

import numpy as np
import xarray as xr
from scipy.interpolate import RegularGridInterpolator
from timing import median_ms, row

import skyslice as ss

RADIUS, STEP, HOURS = 6_371_008.8, 600.0, 48
PRESSURES = np.linspace(50, 1000, 60)


def forecast(resolution, last_hour=HOURS, pressures=PRESSURES):
    """A meandering jet with rising and sinking air, on pressure levels, which SciPy can take."""
    lon, lat = np.arange(0, 360, resolution), np.linspace(-90, 90, round(180 / resolution) + 1)
    hours = np.arange(0, last_hour + 1, 6)
    wave = 5 * np.radians(lon) - hours[:, None, None, None] / 20
    belt = np.sin(2 * np.radians(lat))[:, None] ** 2 * np.cos(np.radians(lat))[:, None]
    high, middle = (
        (1.1 - pressures / 1000)[:, None, None],
        np.sin(np.pi * (pressures - 50) / 950)[:, None, None],
    )
    parts = {
        "u": (high * belt, 45 + 12 * np.sin(wave), "eastward_wind", "m s-1"),
        "v": (high * belt, 20 * np.cos(wave), "northward_wind", "m s-1"),
        "w": (middle * belt, -0.3 * np.cos(wave), "lagrangian_tendency_of_air_pressure", "Pa s-1"),
    }
    axes = {
        "time": np.datetime64("2024-01-01", "ns") + hours * np.timedelta64(1, "h"),
        "level": ("level", pressures, {"units": "hPa"}),
        "lat": lat,
        "lon": lon,
    }
    return xr.Dataset(
        {
            name: (
                list(axes),
                a.astype("f4") * b.astype("f4"),
                {"standard_name": title, "units": units},
            )
            for name, (a, b, title, units) in parts.items()
        },
        axes,
    )


def with_scipy(data, lon, lat, pressure):
    """One interpolator for all three components, which is SciPy's quickest form."""
    winds = np.empty((*data.u.shape[:3], data.sizes["lon"] + 1, 3), np.float32)
    for part, name in enumerate("uvw"):
        winds[..., :-1, part], winds[..., -1, part] = data[name].values, data[name].values[..., 0]
    axes = (
        21_600.0 * np.arange(data.sizes["time"]),
        np.log(PRESSURES),
        data.lat.values,
        np.append(data.lon, 360),
    )
    wind = RegularGridInterpolator(axes, winds, bounds_error=False)

    def rates(seconds, state):
        places = np.full(len(lon), seconds), np.log(state[2]), state[1], state[0] % 360
        u, v, omega = wind(np.stack(places, axis=1)).T
        return np.array(
            [
                np.degrees(u / RADIUS / np.cos(np.radians(state[1]))),
                np.degrees(v / RADIUS),
                omega / 100,
            ]
        )

    state = np.array([lon, lat, pressure])
    for now in np.arange(0, 3600 * HOURS, STEP):
        first = rates(now, state)
        second = rates(now + STEP / 2, state + STEP / 2 * first)
        third = rates(now + STEP / 2, state + STEP / 2 * second)
        state = state + STEP / 6 * (
            first + 2 * second + 2 * third + rates(now + STEP, state + STEP * third)
        )
    return state


def one_parcel(data):
    """On the globe, and on a cut that just holds its path."""
    cut = data.sel(lon=slice(0, 100), lat=slice(25, 65))
    ours, theirs = (
        median_ms(lambda _, each=each: ss.compute_parcels(each, 10, 45, 500, hours=HOURS), 2)
        for each in (ss.open_fields(data), ss.open_fields(cut))
    )
    row("One parcel for 48 h, 0.5° globe", ours, "on 100° × 40° of it", theirs, times=1 / 3)


def spread_starts(count=20_000):
    """Beside two runs, of which one makes as many points, and the other reads as many steps."""
    fields = ss.open_fields(forecast(10, 24 * 301, PRESSURES[::6]))
    random, first = np.random.default_rng(2), np.datetime64("2024-01-01", "s")
    places = random.uniform((0, -65, 200), (360, 65, 850), (count, 3)).T
    starts = first + random.integers(0, 300 * 86_400, count)

    def spread(_=None):
        ss.compute_parcels(fields, *places, starts, hours=6)

    def apart(_):
        ss.compute_parcels(fields, *places, first, hours=6)
        ss.compute_parcels(fields, 0, 0, 500, first, hours=24 * 300)  # in the calm, so it stays

    ours, theirs = (median_ms(work, 1, least=2, warm_up=0) for work in (spread, apart))
    row("20,000 parcels for 6 h, over 300 days", ours, "together, and one for 300 days", theirs)
    tracemalloc.start()
    spread()
    row("… their peak memory", tracemalloc.get_traced_memory()[1] / 1e6, unit="MB")
    tracemalloc.stop()


def main():
    data = forecast(0.5)
    lon, lat, pressure = (
        np.random.default_rng(1).uniform((0, -65, 200), (360, 65, 950), (100_000, 3)).T
    )
    ss.compute_parcels(ss.open_fields(forecast(10)), 0, 0, 500, hours=1)  # compiles
    start = time.perf_counter()
    tracks = ss.compute_parcels(
        ss.open_fields(data), lon, lat, pressure, hours=HOURS, step_minutes=STEP / 60
    )
    ours = time.perf_counter() - start
    start = time.perf_counter()
    expected = with_scipy(data, lon, lat, pressure)
    theirs, last = time.perf_counter() - start, tracks.offsets[1:] - 1
    east = ((tracks["lon"][last] - expected[0] + 180) % 360 - 180) * np.cos(np.radians(expected[1]))
    apart = np.radians(np.hypot(east, tracks["lat"][last] - expected[1])).max() * RADIUS
    row("100,000 parcels for 48 h, 0.5° × 60 levels", 1000 * ours, "SciPy", 1000 * theirs, times=10)
    row("… the largest distance between their ends", apart, unit="m")
    one_parcel(data)
    spread_starts()


if __name__ == "__main__":
    main()
