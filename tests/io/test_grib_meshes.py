"""Synthetic GRIB on ICON's mesh, HEALPix, and reduced and thinned grids."""

import eccodes
import numpy as np
import pytest
from mesh_files import UUID, assert_exact, icon_grid, truth

import skyslice as ss

GRID, CENTRES = icon_grid()
AT_500 = {"typeOfLevel": "isobaricInhPa", "level": 500, "shortName": "t"}


def message(keys, values, sample="GRIB2", counts=None):
    """Also return the points' positions by ecCodes, if `values` is their number."""
    handle = eccodes.codes_grib_new_from_samples(sample)
    for key, value in (keys | {"bitsPerValue": 24}).items():
        eccodes.codes_set(handle, key, value)
    if counts is not None:
        eccodes.codes_set_array(handle, "pl", counts)
    places = None
    if np.isscalar(values):
        eccodes.codes_set_values(handle, np.arange(float(values)))
        places = [eccodes.codes_get_array(handle, key) for key in ("longitudes", "latitudes")]
        values = truth(*places)
    eccodes.codes_set_values(handle, values)
    data = eccodes.codes_get_message(handle)
    eccodes.codes_release(handle)
    return data, places


def icon(folder, name, values, keys, uuid=UUID):
    grid = {
        "centre": 78,
        "gridDefinitionTemplateNumber": 101,
        "numberOfGridUsed": 26,
        "uuidOfHGrid": uuid.replace("-", ""),
        "numberOfDataPoints": len(values),
    }
    (folder / name).write_bytes(message(grid | keys, values)[0])
    return folder / name


def positions(folder, convert=np.asarray, uuid=UUID):
    keys = [{"discipline": 0, "parameterCategory": 191, "parameterNumber": n} for n in (2, 1)]
    return [
        icon(folder, name, convert(values), each, uuid)
        for name, values, each in zip(("clon", "clat"), CENTRES, keys, strict=True)
    ]


@pytest.mark.parametrize("convert", [np.asarray, np.radians])
def test_icon_with_messages_of_its_positions(tmp_path, convert):
    data = icon(tmp_path, "t", truth(*CENTRES), AT_500)
    assert UUID.replace("-", "") in ss.open_fields(data).unusable["t"]
    fields = ss.open_fields([*positions(tmp_path, convert), data])
    assert list(fields) == ["t"]
    assert_exact(fields["t"], *CENTRES)


def test_icon_prefers_a_netcdf_grid_file(tmp_path):
    GRID.to_netcdf(tmp_path / "grid.nc")
    files = [*positions(tmp_path, np.round), icon(tmp_path, "t", truth(*CENTRES), AT_500)]
    fields = ss.open_fields([*files, tmp_path / "grid.nc"])
    assert fields["t"].grid is fields["cell_area"].grid
    assert_exact(fields["t"], *CENTRES)


def test_the_positions_of_another_grid_are_an_error(tmp_path):
    files = [icon(tmp_path, "t", truth(*CENTRES), AT_500), *positions(tmp_path, uuid="e" * 32)]
    with pytest.raises(ss.FileError, match="UUID eeee"):
        ss.open_fields(files)


@pytest.mark.parametrize("order", ["ring", "nested"])
def test_healpix(tmp_path, order):
    keys = {"gridType": "healpix", "Nside": 4, "orderingConvention": order}
    keys |= {"longitudeOfFirstGridPointInDegrees": 45, "numberOfDataPoints": 192}
    data, places = message(keys | AT_500, 192)
    (tmp_path / "t").write_bytes(data)
    assert_exact(ss.open_fields(tmp_path / "t")["t"], *places)


@pytest.mark.parametrize("edition", [1, 2])
def test_a_thinned_grid_across_the_prime_meridian(tmp_path, edition):
    counts, rows = np.array([13, 11, 8, 5, 2]), np.linspace(0, 80, 5)
    lon, lat = np.concatenate([np.linspace(-30, 60, n) for n in counts]), np.repeat(rows, counts)
    keys = {"gridType": "reduced_ll", "Nj": 5, "jScansPositively": 1}
    for end, x, y in (("First", 330, 0), ("Last", 60, 80)):
        keys |= {f"longitudeOf{end}GridPointInDegrees": x, f"latitudeOf{end}GridPointInDegrees": y}
    keys |= {"numberOfDataPoints": len(lon)} if edition == 2 else {}
    data, _ = message(keys | AT_500, truth(lon, lat), f"reduced_gg_pl_32_grib{edition}", counts)
    (tmp_path / "t").write_bytes(data)
    t = ss.open_fields(tmp_path / "t")["t"]
    assert_exact(t, lon, lat)
    assert np.isnan(t.sample(61, 10, 500))


def test_a_grid_that_follows_a_storm_across_messages(tmp_path):
    found = []
    for step, (west, north) in enumerate([(280, 20), (279, 21.5), (277.75, 22.1)]):
        keys = {"Ni": 11, "Nj": 11, "step": step}
        keys |= {f"{axis}DirectionIncrementInDegrees": 0.5 for axis in "ij"}
        for end, x, y in (("First", west, north), ("Last", west + 5, north - 5)):
            keys |= {f"longitudeOf{end}GridPointInDegrees": x}
            keys |= {f"latitudeOf{end}GridPointInDegrees": y}
        found.append(message(keys | AT_500, 121))
    (tmp_path / "storm").write_bytes(b"".join(data for data, _ in found))
    t = ss.open_fields(tmp_path / "storm")["t"]
    for time, (_, places) in zip(t.times, found, strict=True):
        assert_exact(t.sel(time), *places)
    assert np.isnan(t.sel(t.times[2]).sample(284, 18, 500))
