"""`Field.sample` at times of its own."""

import cftime
import numpy as np
import pytest
import xarray as xr
from height_samples import hybrid_height, pressure_of, temperature_at

import skyslice as ss

START = np.datetime64("2024-03-01T00", "ns")
HOUR = np.timedelta64(3600, "s")


def warming(times, **more):
    """Return a temperature that rises by 1 K from each step to the next."""
    data = hybrid_height(**more)
    steps = xr.DataArray(np.arange(len(times)), {"time": times}, "time")
    data["t"] = (steps + data["t"]).assign_attrs(data["t"].attrs)
    return ss.open_fields(data)["t"]


@pytest.mark.parametrize("more", [{}, {"p": pressure_of}])
def test_times_broadcast_against_places(more, random):
    t = warming(START + 6 * HOUR * np.arange(3), **more)
    seconds, height = random.integers(0, 12 * 3600, (7, 1)), random.uniform(1500, 5000, 5)
    found = t.sample(8.3, 46.2, height=height, time=START + seconds.astype("m8[s]"))
    assert found == pytest.approx(temperature_at(height) + seconds / (6 * 3600), abs=3e-3)
    outside = [START - HOUR, np.datetime64("NaT"), START + 13 * HOUR]
    assert np.isnan(t.sample(8.3, 46.2, height=2000, time=np.array(outside, "M8[s]"))).all()


def test_it_gives_what_a_track_gets():
    t = warming(START + 6 * HOUR * np.arange(3), p=pressure_of)
    lon, lat, pressure = [8.1, 8.8], [46.7, 46.1], [700, 600]
    time = ["2024-03-01T01:30", "2024-03-01T11"]
    track = ss.Tracks.from_arrays(lon=lon, lat=lat, pressure=pressure, time=time)
    assert t.sample(lon, lat, pressure, time=time).tolist() == track.sample(t)["t"].tolist()
    assert t.sel(time=START).sample(lon, lat, 700, time=time) == pytest.approx(
        t.sample(lon, lat, 700)
    )
    with pytest.raises(ss.SkysliceError, match="pressure and time do not broadcast"):
        t.sample(lon, lat, 700, time=[START] * 3)
    with pytest.raises(ss.SkysliceError, match="not a time"):
        t.sample(lon, lat, 700, time=3)


def test_a_models_own_calendar():
    t = warming([cftime.Datetime360Day(2001, 2, 29), cftime.Datetime360Day(2001, 2, 30)])
    assert t.sample(8.3, 46.2, height=2000, time="2001-02-29T06") == pytest.approx(278.25, abs=1e-3)
