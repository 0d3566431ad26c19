import contextlib

import eccodes
import numpy as np
import pytest
from synthetic_data import grib_message, mutated

import skyslice as ss

RAMP = np.arange(12.0).reshape(3, 4)


def opened(tmp_path, *messages):
    (tmp_path / "data").write_bytes(b"".join(messages))
    return ss.open_fields(tmp_path / "data")


@pytest.mark.parametrize("edition", [1, 2])
def test_pressure_levels_with_a_missing_point(tmp_path, edition):
    holed = np.where(RAMP == 5, np.nan, RAMP)
    messages = [
        grib_message(holed + p, f"regular_ll_pl_grib{edition}", level=p, step=6) for p in (850, 500)
    ]
    t = opened(tmp_path, b"bulletin header\r\n", messages[0], bytes(7), messages[1])["t"]
    np.testing.assert_allclose(t.sample(np.arange(4), [[42], [41], [40]], 500), holed + 500)
    assert t.times == (np.datetime64("2020-01-02T12:00"),)
    assert [path.name for path in tmp_path.iterdir()] == ["data"]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("surface", ["lnsp", "sp"])
def test_137_model_levels_and_surface_pressure_in_either_order(tmp_path, order, surface):
    eta = np.linspace(0, 1, 138)
    a, b = 40_000 * eta * (1 - eta), eta**2
    hybrid = {"typeOfLevel": "hybrid", "pv": np.append(a, b)}
    messages = [grib_message(0 * RAMP + k, **hybrid, level=k) for k in range(1, 138)]
    if surface == "lnsp":
        messages.append(grib_message(0 * RAMP + np.log(9e4), shortName="lnsp", **hybrid, level=1))
    else:
        messages.append(grib_message(0 * RAMP + 9e4, "regular_ll_sfc_grib1", shortName="sp"))
    half = a + b * 9e4
    full = (half[:-1] + half[1:]) / 200
    t = opened(tmp_path, *messages[::order])["t"]
    np.testing.assert_allclose(t.sample(1, 41, full[1:-1]), np.arange(2, 137), atol=1e-3)


@pytest.mark.parametrize(
    ("keys", "stored"),
    [
        (
            {
                "jScansPositively": 1,
                "latitudeOfFirstGridPointInDegrees": 40,
                "latitudeOfLastGridPointInDegrees": 42,
            },
            RAMP[::-1],
        ),
        (
            {
                "iScansNegatively": 1,
                "longitudeOfFirstGridPointInDegrees": 3,
                "longitudeOfLastGridPointInDegrees": 0,
            },
            RAMP[:, ::-1],
        ),
        ({"jPointsAreConsecutive": 1}, RAMP.T.reshape(3, 4)),
    ],
)
def test_scanning_modes(tmp_path, keys, stored):
    t = opened(tmp_path, grib_message(stored, level=500, **keys))["t"]
    np.testing.assert_allclose(t.sample(np.arange(4), [[42], [41], [40]], 500), RAMP)


def test_gaussian_latitudes(tmp_path):
    latitudes = np.degrees(np.arcsin(np.polynomial.legendre.leggauss(64)[0]))[::-1]
    message = grib_message(np.tile(latitudes[:, None], 128), "regular_gg_pl_grib2", level=500)
    t = opened(tmp_path, message)["t"]
    np.testing.assert_allclose(t.sample(359, [-80, 0.3, 61], 500), [-80, 0.3, 61], atol=1e-4)


def test_two_fields_in_one_message(tmp_path):
    u, v = (
        grib_message(RAMP, shortName="u", level=500),
        grib_message(-RAMP, shortName="v", level=500),
    )
    start = 16
    while v[start + 4] != 4:
        start += int.from_bytes(v[start : start + 4])
    body = u[16:-4] + v[start:]
    fields = opened(tmp_path, u[:8] + (16 + len(body)).to_bytes(8) + body)
    assert [float(fields[name].sample(3, 40, 500)) for name in "uv"] == [11, -11]


def test_of_two_runs_for_one_time_the_later_is_used(tmp_path):
    later, earlier = (
        grib_message(RAMP, level=500),
        grib_message(-RAMP, level=500, dataTime=0, step=6),
    )
    assert opened(tmp_path, later, earlier)["t"].sample(3, 40, 500) == 11


def test_opening_decodes_no_values(tmp_path, monkeypatch):
    monkeypatch.delattr(eccodes, "codes_get_values")
    assert list(opened(tmp_path, grib_message(RAMP, level=500))) == ["t"]


@pytest.mark.parametrize("edition", [1, 2])
@pytest.mark.parametrize("kept", [6, 20, 100, -1])
def test_a_cut_off_message_costs_only_itself(tmp_path, caplog, edition, kept):
    first, cut, last = (
        grib_message(RAMP + p, f"regular_ll_pl_grib{edition}", level=p) for p in (500, 700, 850)
    )
    for rest, levels in ((b"", [500]), (last, [500, 850])):
        fields = opened(tmp_path, first, cut[:kept], rest)
        assert fields["t"].levels.labels.tolist() == levels
        assert fields["t"].sample(3, 40, levels[-1]) == levels[-1] + 11
        (reason,) = fields.unusable.values()
        assert f"byte {len(first)} of data is truncated" in reason
        assert reason[1:] in caplog.text
    with pytest.raises(ss.FileError, match="truncated"):
        opened(tmp_path, cut[: max(kept, 8) if kept > 0 else kept])


def test_a_file_that_changed_is_not_read_by_its_old_index(tmp_path):
    t = opened(tmp_path, grib_message(RAMP, level=500))["t"]
    opened(tmp_path, grib_message(RAMP, level=850), grib_message(RAMP, level=500))
    with pytest.raises(ss.FileError, match="changed"):
        t.sample(0, 42, 500)


@pytest.mark.parametrize("edition", [1, 2])
def test_damaged_headers_raise_only_skyslice_errors(tmp_path, random, edition):
    message, refused = grib_message(RAMP, f"regular_ll_pl_grib{edition}", level=500), 150
    for _ in range(150):
        with contextlib.suppress(ss.SkysliceError):
            opened(tmp_path, mutated(message, random))
            refused -= 1
    assert refused > 75


def test_steps_of_seconds_stay_apart(tmp_path):
    steps = [
        grib_message(RAMP, indicatorOfUnitOfTimeRange=13, forecastTime=s) for s in (0, 50, 100)
    ]
    seconds = np.diff(opened(tmp_path, *steps)["t"].times) / np.timedelta64(1, "s")
    assert seconds.tolist() == [50, 50]
