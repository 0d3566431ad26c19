"""One rule turns every pair of components; and omega from w. All data are synthetic."""

import json

import numpy as np
import pyproj
import pytest
import xarray as xr

import skyslice as ss

RADIUS, GRAVITY, GAS = 6_371_229.0, 9.80665, 287.0475
START, HOUR = np.datetime64("2020-01-02T00:00"), np.timedelta64(1, "h")
LAMBERT = {
    "grid_mapping_name": "lambert_conformal_conic",
    "standard_parallel": 40.0,
    "latitude_of_projection_origin": 40.0,
    "longitude_of_central_meridian": 0.0,
    "earth_radius": RADIUS,
}
LON, LAT = 25.0, 45.0
ANGLE = np.sin(np.radians(40)) * np.radians(LON)  # from the grid's x axis to east
TRUE = 10 * np.cos(ANGLE), -10 * np.sin(ANGLE)  # of 10 m/s along x


def on_lambert(names, **flat):
    """10 m/s along x, and none along y. `names` are the standard names of u and v."""
    proj = pyproj.Proj(proj="lcc", lat_1=40, lat_0=40, lon_0=0, R=RADIUS)
    x, y = (middle + 20_000 * np.arange(-8, 9) for middle in proj(LON, LAT))
    axes = {
        "time": START + HOUR * np.arange(2),
        "level": ("level", [500.0, 850], {"units": "hPa"}),
        "y": ("y", y, {"units": "m", "standard_name": "projection_y_coordinate"}),
        "x": ("x", x, {"units": "m", "standard_name": "projection_x_coordinate"}),
    }
    dataset = xr.Dataset({"crs": ((), 0, LAMBERT)}, axes)
    words = {"units": "m s-1", "grid_mapping": "crs"}
    for name, speed, standard_name in zip("uv", (10.0, 0.0), names, strict=True):
        titles = {"long_name": f"{name.upper()} component of wind", "standard_name": standard_name}
        dataset[name] = list(axes), np.full((2, 2, 17, 17), speed), words | titles
    for name, speed in flat.items():
        dataset[name] = ("y", "x"), np.full((17, 17), float(speed)), words
    return dataset


GRID_NAMES, TRUE_NAMES = ("x_wind", "y_wind"), ("eastward_wind", "northward_wind")


@pytest.mark.parametrize(
    ("names", "winds", "expected"),
    [
        (GRID_NAMES, None, TRUE),
        (TRUE_NAMES, None, (10, 0)),
        (TRUE_NAMES, "grid", TRUE),
        (GRID_NAMES, "true", (10, 0)),
        (("", ""), "grid", TRUE),
    ],
)
def test_the_user_and_then_the_file_decide_for_every_wind(names, winds, expected):
    dataset = on_lambert(names, v100=0, u10=10, u100=10, v10=0)
    fields = ss.open_fields(dataset, winds=winds)
    u, v = fields["u"], fields["v"]
    pairs = [
        fields.wind,
        fields.surface_wind,
        ss.Wind(u, v),
        ss.Wind(fields["u100"], fields["v100"]),
        ss.Wind((u + u) / 2, v.sel(time=START).to("kt")),
        ss.Wind(u.at_level(0), v.at_level(0)),
        ss.Barbs((u, v)).wind,
        (fields["u100_true"], fields["v100_true"]),
        (fields["u_true"], fields["northward_wind"]),
    ]
    found = [[component.sample(LON, LAT, 500) for component in pair] for pair in pairs]
    np.testing.assert_allclose(found, [expected] * len(pairs), atol=2e-3)
    assert u.sample(LON, LAT, 500) == 10
    assert v.long_name == "V component of wind" + (" along the grid" if expected is TRUE else "")

    parcel = ss.compute_parcels(ss.Wind(u, v), LON, LAT, 500, hours=0.25, isobaric=True)
    bearing = pyproj.Geod(a=RADIUS, b=RADIUS).inv(LON, LAT, parcel["lon"][-1], parcel["lat"][-1])[0]
    assert bearing == pytest.approx(np.degrees(np.arctan2(*expected)), abs=0.1)


def test_a_wind_is_turned_once_and_survives_a_scene_file(tmp_path):
    on_lambert(GRID_NAMES).to_netcdf(tmp_path / "f.nc")
    fields = ss.open_fields(tmp_path / "f.nc")
    u, v = fields["u"], fields["v"]
    scene = ss.Scene()
    for wind in (ss.Wind(u, v), ss.Wind.along_grid(u, v), ss.Wind(*fields.wind)):
        scene.add(ss.HorizontalSection(500, fields["v_true"], barbs=wind))
    scene.save(tmp_path / "scene.json")
    for level in ss.load_scene(tmp_path / "scene.json").layers:
        np.testing.assert_allclose(level.barbs.wind.sample(LON, LAT, 500), TRUE, atol=2e-3)
    assert {"northward_wind", "v_true"} <= set(fields.derived)
    with pytest.raises(ss.ArgumentError, match="one runs along the grid"):
        ss.Wind(u, fields["v_true"])


def test_a_file_that_does_not_say_asks_for_the_option():
    fields = ss.open_fields(on_lambert(("", "")))
    for name in ("u_true", "eastward_wind", "speed"):
        with pytest.raises(ss.UnknownNameError, match="winds='true' or 'grid'"):
            fields[name]


def test_cdo_calls_every_u_eastward_so_its_copies_of_grib_are_in_doubt(tmp_path):
    dataset = on_lambert(TRUE_NAMES).assign_attrs(CDI="Climate Data Interface")
    for name, number in (("u", "2.2.0"), ("v", "3.2.0")):
        dataset[name].attrs["param"] = number
    dataset.to_netcdf(path := tmp_path / "copy.nc")
    with pytest.raises(ss.UnknownNameError, match="winds='true' or 'grid'"):
        _ = ss.open_fields(path).wind
    wind = ss.open_fields(path, winds="grid").wind
    np.testing.assert_allclose(wind.sample(LON, LAT, 500), TRUE, atol=2e-3)

    scene = ss.Scene()
    scene.add(ss.HorizontalSection(500, barbs=wind))
    scene.save(saved := tmp_path / "scene.json")
    document = json.loads(saved.read_text()) | {"version": 1}
    del document["data"]["fields1"]["with"]
    saved.write_text(json.dumps(document))
    assert ss.load_scene(saved).layers[0].barbs.wind.sample(LON, LAT, 500) == (10, 0)


SCALE_HEIGHT = GAS * 260 / GRAVITY


def isothermal(levels, gradient=0.0, deepening=0.0, slope=0.0, w=0.0):
    """260 K and 10 m/s eastward along the equator, in a pressure that falls by shares of itself.

    `gradient` is the share a metre, `deepening` a second; the ground rises by `slope`.
    """
    time = xr.DataArray(6.0 * np.arange(5), {"time": START + 6 * HOUR * np.arange(5)})
    lon, lat = (
        xr.DataArray(axis, {name: axis})
        for name, axis in (("lon", np.arange(0.0, 11)), ("lat", [-1.0, 0, 1]))
    )
    east = np.radians(lon) * 6_371_000 + 0 * lat + 0 * time
    sea_level = 100_000 * np.exp(-gradient * east - deepening * 3600 * time)
    ground, number = slope * east, xr.DataArray(np.arange(1, 21), {"lev": np.arange(1, 21)})
    surface = sea_level * np.exp(-ground / SCALE_HEIGHT)
    dataset = xr.Dataset({"ps": surface.assign_attrs(units="Pa")})
    if levels == "pressure":
        pressure = (number * 5000.0).assign_coords(
            lev=("lev", number.values * 50, {"units": "hPa"})
        )
    else:
        pressure = surface * np.exp(-(20.05 - number) * 200 / SCALE_HEIGHT)
        dataset["pres"] = pressure.assign_attrs(units="Pa")
    heights = SCALE_HEIGHT * np.log(sea_level / pressure)
    if levels == "hydrostatic":
        dataset["orog"] = ground.isel(time=0, drop=True).assign_attrs(units="m")
    elif levels == "altitude":
        geometric = heights / (1 - heights / 6_371_000)
        dataset["z_mc"] = geometric.isel(time=0, drop=True).assign_attrs(units="m")
    else:
        dataset["gh"] = heights.assign_attrs(units="m")
    for name, value, units in (("t", 260, "K"), ("u", 10, "m/s"), ("v", 0, "m/s"), ("w", w, "m/s")):
        dataset[name] = (0 * heights + value).assign_attrs(units=units)
    return dataset


@pytest.mark.parametrize("levels", ["pressure", "free", "hydrostatic", "altitude"])
@pytest.mark.parametrize(
    "case",
    [
        {"gradient": 1 / 900 / 100_000},  # 1 hPa in 100 km at 900 hPa
        {"deepening": 1e-7},
        {"slope": 5e-4},
        {"slope": 5e-4, "w": 0.02, "gradient": -1e-8, "deepening": 5e-8},
    ],
)
def test_omega_from_w_is_the_change_of_pressure_along_the_path(levels, case):
    parcel = ss.compute_parcels(ss.open_fields(isothermal(levels, **case)), 0.5, 0, 900, hours=24)
    rate = 10 * case.get("gradient", 0) + case.get("deepening", 0) + case.get("w", 0) / SCALE_HEIGHT
    assert parcel["pressure"][-1] == pytest.approx(900 * np.exp(-rate * 86_400), abs=0.15)
    assert parcel.origin.endswith("(omega from w)")


def test_with_no_heights_omega_is_from_w_alone_and_says_so():
    fields = ss.open_fields(isothermal("pressure", gradient=1e-8, w=0.1).drop_vars("gh"))
    assert fields["omega"].sample(5, 0, 500) == pytest.approx(-5000 / SCALE_HEIGHT, rel=1e-4)
    assert fields["omega"].long_name == "Omega from w alone"


def test_a_sampled_field_is_found_under_the_name_that_was_asked_for():
    fields = ss.demo_fields(10, 8)
    track = ss.Tracks.from_arrays(fields["t"].times[0], lon=0, lat=50, pressure=[300, 400])
    sampled = track.sample(fields["pv"].to("PVU"), fields["potential_temperature"], fields["speed"])
    assert list(sampled.variables)[3:] == ["pv", "potential_temperature", "speed"]
    assert sampled["potential_vorticity"] is sampled["pv"]
    assert sampled.units_of("theta") == "K"
    assert track.sample(fields["t"] - fields["t"]).differences == {"delta_t"}
