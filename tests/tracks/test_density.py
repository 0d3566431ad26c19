"""Tracks' densities, and their statistics against time."""

import numpy as np
import pytest
from synthetic_data import isobaric, plane

import skyslice as ss
from skyslice.tracks.density import cell_areas

START = np.datetime64("2024-01-01T00", "us")


def northward(points, lon=((3.2,), (3.2,), (7.9,))):
    share = np.linspace(0, 1, points)
    time = START + (share * 36e9).astype("timedelta64[us]")
    return ss.Tracks.from_arrays(time, lon=np.array(lon), lat=41.1 + 6 * share, pressure=500)


@pytest.mark.parametrize("is_mesh", [False, True])
@pytest.mark.parametrize("measure, total", [("time", 30), ("length", 18 * 111.195), ("share", 700)])
def test_density_does_not_depend_on_the_points(measure, total, is_mesh):
    dataset = isobaric(0)
    dataset = dataset.stack(cell=("lat", "lon")).reset_index("cell") if is_mesh else dataset
    like = ss.open_fields(dataset)["t"]
    few, many = (northward(n).density(like, measure).to_xarray().values for n in (2, 301))
    np.testing.assert_allclose(few, many, rtol=1e-4, atol=1e-5 * few.max())
    areas = 1 if measure == "share" else cell_areas(like.grid) / 1e6
    assert (few * areas).sum() == pytest.approx(total, rel=1e-4)


def test_density_counts_rests_and_no_gaps():
    like, hours = plane(0), START + np.arange(5) * np.timedelta64(1, "h")
    tracks = ss.Tracks.from_arrays(hours, lon=[5, 5, 5, np.nan, 8], lat=44)
    found = tracks.density(like).to_xarray()
    area = 111.195**2 * np.cos(np.radians(44))
    assert float(found.sel(lon=5, lat=44)) == pytest.approx(2 / area, rel=1e-3)
    assert float(found.sum()) == pytest.approx(2 / area, rel=1e-3)
    with pytest.raises(ss.ArgumentError, match="no times"):
        ss.Tracks.from_arrays(lon=[1, 2], lat=44).density(like, "time")


def test_evolution_interpolates_each_track_and_leaves_out_gaps():
    hours = np.array([[0, 2, 4], [1, 2, 3], [6, 8, 10]])
    time = START + hours * np.timedelta64(1, "h")
    pressure = [[900, 700, 500], [800, 700, 600], [1000, 900, np.nan]]
    tracks = ss.Tracks.from_arrays(time, lon=0, lat=0, pressure=pressure)
    found = tracks.evolution("pressure", at=[0, 1, 3, 5])
    np.testing.assert_allclose(found["mean"], [900, (800 + 700 + 950) / 3, 600, np.nan])
    np.testing.assert_allclose(found["spread"][[0, 2]], [100, np.nan])
    assert found["tracks"].values.tolist() == [3, 3, 1, 0]
    dated = tracks.evolution("pressure", relative=False)
    assert dated["mean"].sel(time=time[1]).values.tolist() == [800, 700, 600]
    backward = ss.Tracks.from_arrays(time[0, ::-1], lon=0, lat=0, pressure=pressure[0])
    assert float(backward.evolution("pressure", at=-1)["median"][0]) == 800
