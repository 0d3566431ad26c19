"""What `save_tracks` writes is valid CF, and reads back as it was."""

from dataclasses import replace

import pytest
import xarray as xr
from track_samples import assert_same

import skyslice as ss
from skyslice.base import units


@pytest.mark.parametrize(
    ("given", "written"),
    [
        ("gpm", "m"),
        ("PVU", "1e-6 K m2 kg-1 s-1"),
        ("PVU h-1", "(1e-6 K m2 kg-1 s-1) h-1"),
        ("mb", "hPa"),  # else a millibarn
        ("C", "degC"),  # else a coulomb
        ("ms-1", "m s-1"),  # else a kilohertz
        ("mph", "(mile hour-1)"),  # else a milliphot
        ("deg s-1", "degree s-1"),
        ("m above sea level", "m"),
        ("m s", "m s"),
        ("W m**-2", "W m-2"),
        ("#/cm3", "1/cm3"),
        ("ppbv", "ppbv"),
        ("N/A", None),
        ("float ID", None),
        ("m)", None),
    ],
)
def test_units_are_spelled_for_udunits(given, written):
    assert units.cf_attributes(given).get("units") == written


@pytest.mark.parametrize("names", [["a", "b"], ["a", "a"]])
def test_a_saved_file_is_valid_and_whole(tmp_path, names):
    described = {"gh": "gpm", "pv": "PVU", "warming": "degC", "t": "K", "rise": "hPa", "M": "mach"}
    place = {"lon": [[1, 2], [3, 4]], "lat": 50, "pressure": 500, "height": 5500}
    tracks = ss.Tracks.from_arrays("2020-01-02", names, **place, **dict.fromkeys(described, 2.5))
    tracks = replace(tracks, units=described, differences=frozenset(["warming", "rise"]))
    ss.save_tracks(tracks, tmp_path / "saved.nc")
    again = ss.open_tracks(tmp_path / "saved.nc")
    assert_same(again, tracks)
    assert (again.units, again.differences) == (described, tracks.differences)
    with xr.open_dataset(tmp_path / "saved.nc") as file:
        stated = {name: variable.attrs for name, variable in file.variables.items()}
        assert len(set(file["trajectory"].values.tolist())) == 2
    assert (stated["gh"]["units"], stated["pv"]["units"]) == ("m", "1e-6 K m2 kg-1 s-1")
    assert "units" not in stated["M"]
    assert stated["warming"]["units_metadata"] == "temperature: difference"
    assert stated["t"]["units_metadata"] == "temperature: on_scale"
    for name, positive in (("pressure", "down"), ("height", "up")):
        assert stated[name]["positive"] == positive
        assert stated[name]["standard_name"]


@pytest.mark.parametrize(
    "attributes",
    [{"units_metadata": "temperature: difference"}, {"standard_name": "air_temperature_anomaly"}],
)
def test_another_producers_difference_stays_one(read, attributes):
    dataset = ss.Tracks.from_arrays("2020-01-02", lon=[1, 2], lat=50, t=280, change=10).to_xarray()
    dataset["change"].attrs = {"units": "K", **attributes}
    assert read(dataset).differences == {"change"}
