import numpy as np
import pytest
import xarray as xr
from synthetic_data import LAT, LON, by_level, cut_columns, hybrid, isobaric

import skyslice as ss


def as_a_and_p0(dataset):
    dataset["lev"].attrs["formula_terms"] = "a: a b: b p0: p0 ps: ps"
    return dataset.assign(a=("lev", dataset["ap"].values / 1e5), p0=((), 1000.0, {"units": "hPa"}))


def as_cdo(dataset):
    numbered = dataset.assign_coords(
        lev=("lev", np.arange(1, 25), {"formula_terms": "ap: hyam b: hybm ps: aps"})
    )
    coefficients = {"hyam": ("nhym", dataset["ap"].values), "hybm": ("nhym", dataset["b"].values)}
    return numbered.assign(
        **coefficients, lnsp=np.log(dataset["ps"]).expand_dims("lev_2")
    ).drop_vars("ps")


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda d: d,
        as_a_and_p0,
        as_cdo,
        lambda d: as_cdo(d).isel(lev=slice(4, 20)),
        lambda d: d.assign(ps=d["ps"] / 100),
        lambda d: d.isel(lev=slice(None, None, -1), lat=slice(None, None, -1)).transpose(
            "lon", "lev", "lat"
        ),
    ],
)
def test_forms_of_hybrid_levels(tmp_path, random, rewrite):
    dataset, pressures = hybrid(random)
    expected = cut_columns(dataset["t"].values, pressures, 400)
    rewrite(dataset).to_netcdf(tmp_path / "f.nc")
    np.testing.assert_allclose(
        ss.open_fields(tmp_path / "f.nc")["t"].sample(LON, LAT[:, None], 400), expected, rtol=1e-6
    )


@pytest.mark.parametrize(
    "lon",
    [
        [170, 175, -180, -175],
        [-180, -175, 170, 175],
        [185, 180, 175, 170],
        [0, 5, 350, 355],
        [-10, -5, 0, 5],
    ],
)
def test_regional_longitudes_in_any_convention(lon):
    lon = np.array(lon, float)
    t = ss.open_fields(isobaric(np.sin(np.radians(lon)), lon=lon))["t"]
    np.testing.assert_allclose(t.sample(lon, 44, 500), np.sin(np.radians(lon)), atol=1e-7)
    assert np.ptp(t.grid.lon) == 15
    assert np.isnan(t.sample([90, -90], 44, 500)).all()


def test_a_repeated_first_column_is_dropped():
    t = ss.open_fields(isobaric(1.0, lon=np.arange(-180.0, 181, 10)))["t"]
    assert t.grid.shape[1] == 36
    assert t.grid.periodic


def test_files_join_by_time_level_and_surface_pressure(tmp_path):
    for hour in (6, 0):
        for level in (500, 850):
            part = isobaric(hour + level, levels=[level])
            part.expand_dims(time=[np.datetime64(f"2020-01-01T{hour:02}", "ns")]).to_netcdf(
                tmp_path / f"{hour}_{level}.nc"
            )
    isobaric(0, surface=np.where(LON > 5, 70_000.0, 1e5))[["sp"]].to_netcdf(tmp_path / "sp.nc")
    t = ss.open_fields(tmp_path / "*.nc")["t"].sel("2020-01-01T06:00")
    np.testing.assert_array_equal(t.sample([0, 0, 9], 44, [500, 850, 850]), [506, 856, np.nan])


def test_valid_time_is_the_run_plus_the_step():
    steps = xr.DataArray([1.0, 2.0], {"step": np.array([0, 6], "timedelta64[h]").astype("m8[ns]")})
    run = ((), np.datetime64("2020-01-01", "ns"), {"standard_name": "forecast_reference_time"})
    t = ss.open_fields((isobaric(0.0) + steps).assign_coords(time=run))["t"]
    assert t.sel("2020-01-01T06:00").sample(1, 41, 600) == 2


def test_level_numbers_are_never_taken_for_pressures():
    fields = ss.open_fields(isobaric(by_level(1, 2, 3), levels=(50, 100, 137), units=""))
    with pytest.raises(ss.SkysliceError, match="pressures along its axis 'level' are unknown"):
        fields["t"]


def test_hybrid_levels_without_surface_pressure_say_what_is_missing(random):
    with pytest.raises(ss.SkysliceError, match="need the surface pressure"):
        ss.open_fields(hybrid(random)[0].drop_vars("ps"))["t"]


def test_an_implausible_surface_pressure_costs_only_the_levels_that_need_it(random, caplog):
    assert ss.open_fields(isobaric(1.0, surface=-5.0))["t"].sample(1, 41, 600) == 1
    assert "not masked under ground" in caplog.text
    dataset = hybrid(random)[0]
    dataset["ps"].values[:] = -5
    with pytest.raises(ss.FileError, match="plausible"):
        ss.open_fields(dataset)["t"].sample(1, 41, 600)


def test_opening_reads_no_field_data(tmp_path, random, monkeypatch):
    from xarray.backends.netCDF4_ import NetCDF4ArrayWrapper

    hybrid(random)[0].to_netcdf(tmp_path / "f.nc")
    read, original = [], NetCDF4ArrayWrapper.__getitem__
    monkeypatch.setattr(
        NetCDF4ArrayWrapper,
        "__getitem__",
        lambda a, k: read.append(a.variable_name) or original(a, k),
    )
    t = ss.open_fields(tmp_path / "f.nc")["t"]
    assert not {"t", "ps"} & set(read)
    t.sample(1, 41, 500)
    assert {"t", "ps"} <= set(read)


@pytest.mark.parametrize(
    "kind", ["NETCDF3_CLASSIC", "NETCDF3_64BIT", "NETCDF3_64BIT_DATA", "NETCDF4"]
)
@pytest.mark.parametrize("records", [[], ["level"]])
@pytest.mark.parametrize("lost", [8, 900])
def test_a_truncated_file_is_refused(tmp_path, kind, records, lost):
    path = tmp_path / "f.nc"
    isobaric(280.0).to_netcdf(path, format=kind, engine="netcdf4", unlimited_dims=records)
    assert ss.open_fields(path)["t"].sample(10, 48, 500) == 280
    path.write_bytes(path.read_bytes()[:-lost])
    with pytest.raises(ss.FileError, match="truncated"):
        ss.open_fields(path)


def test_files_that_contradict_each_other_are_refused(tmp_path):
    for name, offset in (("a", 0), ("same", 1e-3), ("other", 3)):
        isobaric(by_level(280, 250) + LON + offset).to_netcdf(tmp_path / name)
    first, *others = (
        ss.open_fields([tmp_path / "a", tmp_path / n])["t"] for n in ("a", "same", "other")
    )
    place = first.grid.lon[1], first.grid.lat[1], 700
    assert others[0].sample(*place) == pytest.approx(first.sample(*place), abs=0.01)
    with pytest.raises(ss.FileError, match="different values"):
        others[1].sample(*place)
