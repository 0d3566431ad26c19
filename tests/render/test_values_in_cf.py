"""What `values().to_netcdf` writes, for synthetic data."""

import re

import netCDF4
import numpy as np
import pytest
from analytic import at, dataset, plane

import skyslice as ss


@pytest.fixture
def written(tmp_path):
    def write(*fields):
        ss.HorizontalSection(500, contours=fields).values().to_netcdf(tmp_path / "out.nc")
        with netCDF4.Dataset(tmp_path / "out.nc") as file:
            return {name: vars(variable) for name, variable in file.variables.items()}

    return write


def test_units_and_standard_names_are_true_and_cfs(written):
    data = dataset(gh=5500, t=plane)
    data.gh.attrs["units"] = "gpm"
    data.t.attrs["units"] = "furlongs a fortnight"
    demo = ss.demo_fields(10, 5)
    file = written(*ss.open_fields(data).values(), demo["z"].to("dam"), demo["pv"].to("PVU"))
    assert (file["gh"]["units"], file["gh"]["standard_name"]) == ("m", "geopotential_height")
    assert (file["z"]["units"], file["z"]["standard_name"]) == ("dam", "geopotential_height")
    assert file["pv"]["units"] == "1e-6 K m2 kg-1 s-1" and file["pressure"]["positive"] == "down"
    assert "furlongs" in file["t"]["long_name"] and not {"units", "standard_name"} & {*file["t"]}


@pytest.mark.parametrize(
    ("name", "units", "expected"),
    [
        ("surface_upward_sensible_heat_flux", "J m**-2", None),
        ("surface_upward_sensible_heat_flux", "W m**-2", "surface_upward_sensible_heat_flux"),
        ("lwe_thickness_of_precipitation_amount", "kg m**-2", "precipitation_amount"),
    ],
)
def test_a_standard_name_is_not_written_with_other_units_than_its_own(
    written, name, units, expected
):
    data = dataset(t=1)
    data.t.attrs = {"standard_name": name, "units": units}
    assert written(ss.open_fields(data)["t"])["t"].get("standard_name") == expected


def test_results_of_arithmetic_have_legal_names_and_a_difference_stays_one(written, tmp_path):
    t = ss.open_fields(dataset(t=plane))["t"]
    first, last = t.sel(time=at(0)), t.sel(time=at(12))
    file = written(last - first, (first + last) / 2, abs(t), -t, t.renamed("θ / é"), t)
    assert all(re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) for name in file)
    assert {"delta_t", "abs_t", "minus_t", "t"} <= file.keys()
    assert any(name.startswith("t_plus_t_over_2") for name in file)
    assert file["delta_t"]["units_metadata"] == "temperature: difference"
    assert file["t"]["units_metadata"] == "temperature: on_scale"
    again = ss.open_fields(tmp_path / "out.nc")
    assert again["delta_t"].to("°C").sample(0, 50, 500) == pytest.approx(0.8 * 12, abs=1e-4)


def test_a_field_is_there_under_its_own_name_and_the_one_asked_for():
    fields = ss.demo_fields(10, 5)
    values = ss.HorizontalSection(300, fields["theta"], fields["t"]).values()
    assert list(values) == ["potential_temperature", "t", "theta"]
    assert values.theta.variable.equals(values.potential_temperature.variable)


def test_each_field_has_its_own_level_run_and_period(written, tmp_path):
    data = dataset(hours=[6], t=plane)
    data = data.assign_coords(reftime=((), at(0), {"standard_name": "forecast_reference_time"}))
    words = {"units": "kg m-2", "cell_methods": "time: sum"}
    data["rain"] = ("time", "lat", "lon"), np.ones((1, *data.t.shape[2:])), words
    data["edges"] = ("time", "end"), [at([3, 6])]
    data.time.attrs["bounds"] = "edges"
    fields = ss.open_fields(data)
    file = written(fields["t"], fields["rain"])
    assert set(file["t"]["coordinates"].split()) == {"pressure", "time", "run"}
    assert set(file["rain"]["coordinates"].split()) == {"time_rain", "run"}
    assert file["rain"]["cell_methods"] == "time_rain: sum" and "bounds" not in file["time"]
    again = ss.open_fields(tmp_path / "out.nc")
    assert again["rain"].source.period_at(0, 0) == ("sum", at(3), at(6))
    assert again["t"].source.period_at(0, 0) is None and again["t"].runs == (at(0),)
