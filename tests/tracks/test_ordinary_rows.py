"""One thing's rows stay one track, in their order, whatever is odd about them. All synthetic."""

import numpy as np
import pytest
import xarray as xr

import skyslice as ss

N = np.arange(120)
LINE = {"lon": N / 10, "lat": 40 + N / 20}
HOVER = {"lon": 8 + 1e-5 * np.sin(N**2), "lat": 50 + 1e-5 * np.cos(N**3)}
FERRY = {"lon": 1 + N % 2 / 2, "lat": 51 + 0 * N, "port": np.where(N % 2, "East", "West")}
DAILY = {"lon": 90 * (N % 4) + N / 100, "lat": 0 * N, "hour": 6 * (N % 4)}


@pytest.mark.parametrize(
    ("seconds", "columns"),
    [
        (-3600 * N, LINE),
        (N // 6 * 60, LINE | {"k": N % 6}),
        (np.r_[N[:20], 21, 20, N[22:]], LINE),
        (np.where(N == 60, 0, N), LINE),
        (np.where(N < 60, N, N - 30), LINE),
        (N // 10, HOVER | {"k": N % 10}),
        (N // 3, {"lon": 0 * N, "lat": 0 * N}),
        (3600 * N, FERRY),
        (21_600 * N, DAILY),
    ],
)
def test_rows_stay_as_they_are(seconds, columns):
    time = np.datetime64("2024-02-01", "s") + seconds
    tracks = ss.open_tracks({"time": time, "row": N + 0.5, **columns})
    assert len(tracks) == 1 and (tracks["row"] == N + 0.5).all()


@pytest.mark.parametrize("spellings", [("D-ABCD", "D\u2011ABCD"), ("7", "7.0")])
def test_one_identifier_in_two_spellings(read, spellings):
    rows = "".join(f"{spellings[n == 1]},{n},1\n" for n in range(4))
    assert read("flight_id,lon,lat\n" + rows).names.tolist() == [spellings[0]]


@pytest.mark.parametrize(
    ("name", "reference"),
    [("callsign", "sea level"), ("flight_id", "sea level"), ("icao24", "pressure altitude")],
)
def test_only_a_transponders_altitude_is_barometric(read, name, reference):
    assert read(f"{name},lon,lat,altitude_m\nA1,1,2,300\n").height_reference == reference


def test_flags_under_a_name_with_a_unit(read):
    track = read("lon,lat,temp_C,humidity_pct\n1,2,-273.0,-1\n")
    assert np.isnan([track["temp_C"], track["humidity_pct"]]).all()


@pytest.mark.parametrize(
    "stated",
    [
        *({"units": each} for each in ("degrees_from_north", "degree (true)", "degree_north")),
        {"standard_name": "wind_from_direction"},
    ],
)
def test_directions_are_averaged_round_the_circle(read, stated):
    variables = {"lon": ("time", [1.0, 2]), "lat": ("time", [1.0, 2])}
    variables["heading"] = ("time", "sps02"), [[358.0, 4], [10, 20]], stated
    time = {"time": ("time", [0, 1], {"units": "seconds since 2020-01-01"})}
    np.testing.assert_allclose(read(xr.Dataset(variables, time))["heading"], [1, 15])


@pytest.mark.parametrize(
    ("line", "variable"),
    [
        ("Pressure, hPa, Platform_CabinPressure_InSitu_None", "Pressure"),
        ("C, m, Platform_AltitudeGPS_InSitu_None", "height"),
    ],
)
def test_what_icartt_standard_names_place(read, line, variable):
    header = ["17, 1001", *"abcd", "1, 1", "2020, 1, 1", "1", "Time, s", "3", "1, 1, 1"]
    header += ["-9999, -9999, -9999", "lon, degree", "lat, degree", line, "0", "0"]
    assert list(read("\n".join([*header, "0, 1, 2, 800\n"])).variables) == ["lon", "lat", variable]
