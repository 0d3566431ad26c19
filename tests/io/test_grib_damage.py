"""Damage that ecCodes would pass over, chatter about, or crash on."""

import eccodes
import numpy as np
import pytest
from synthetic_data import grib_message

import skyslice as ss

VALUES = np.random.default_rng(0).normal(250, 9, (19, 22))


def packed(packing):
    """Return a message, and where its sections start."""
    handle = eccodes.codes_new_from_message(grib_message(VALUES, bitsPerValue=16, level=500))
    eccodes.codes_set(handle, "packingType", packing)
    eccodes.codes_set_values(handle, VALUES.ravel())
    message = eccodes.codes_get_message(handle)
    eccodes.codes_release(handle)
    starts, position = {}, 16
    while position < len(message) - 4:
        starts[message[position + 4]] = position
        position += int.from_bytes(message[position : position + 4])
    return bytearray(message), starts


def sampled(tmp_path, data):
    (tmp_path / "data").write_bytes(data)
    return ss.open_fields(tmp_path / "data")["t"].sample(0, 42, 500)


@pytest.mark.parametrize(
    ("packing", "section", "octet"),
    [
        ("grid_complex", 5, 37),
        ("grid_complex_spatial_differencing", 5, 36),
        ("grid_complex_spatial_differencing", 5, 45),
        ("grid_second_order", 5, 30),
        ("grid_jpeg", 7, 17),
        ("grid_simple", 1, 17),
        ("grid_simple", 3, 33),
        ("grid_simple", 4, 18),
        ("grid_simple", 5, 11),
    ],
)
def test_a_corrupt_count_or_code_gives_one_error_and_no_more(
    tmp_path, capfd, packing, section, octet
):
    message, starts = packed(packing)
    assert sampled(tmp_path, message) == pytest.approx(VALUES[0, 0], abs=0.01)
    message[starts[section] + octet - 1] = 200
    with pytest.raises((ss.FileError, ss.UnknownNameError)):
        sampled(tmp_path, message)
    assert not capfd.readouterr().err


@pytest.mark.parametrize("remains", [slice(1, None), slice(3)])
def test_the_remains_of_a_message_are_not_skipped(tmp_path, remains):
    first, second = (grib_message(VALUES, level=level) for level in (500, 850))
    assert sampled(tmp_path, first + second[remains]) == pytest.approx(VALUES[0, 0], abs=0.01)
    assert "damaged" in ss.open_fields(tmp_path / "data").unusable["message"]


@pytest.mark.parametrize(
    ("section", "octet", "value", "cause"),
    [
        (1, 15, 13, "impossible date"),
        (3, 14, 99, "unknown template 3.99"),
        (4, 8, 156, "unknown product template"),
        (4, 18, 99, "unknown unit 99"),
        (4, 25, 127, "hPa, which cannot be"),
        (5, 20, 30, "truncated or damaged"),
        (6, 5, 9, "truncated or damaged"),
    ],
)
def test_one_bad_message_costs_only_itself(tmp_path, capfd, section, octet, value, cause):
    bad, starts = packed("grid_simple")
    bad[starts[section] + octet - 1] = value
    others = (grib_message(VALUES, level=level) for level in (300, 850))
    (tmp_path / "data").write_bytes(bytes(bad).join(others))
    fields = ss.open_fields(tmp_path / "data")
    assert fields["t"].levels.labels.tolist() == [300, 850]
    assert fields["t"].sample(0, 42, 850) == pytest.approx(VALUES[0, 0], abs=0.01)
    (reason,) = fields.unusable.values()
    assert cause in reason
    assert not capfd.readouterr().err


@pytest.mark.parametrize("edition", [1, 2])
def test_the_error_for_a_lost_variable_gives_its_cause(tmp_path, edition):
    t, u = (grib_message(VALUES, f"regular_ll_pl_grib{edition}", shortName=n) for n in "tu")
    (tmp_path / "data").write_bytes(t + u[:-100])
    with pytest.raises(ss.UnknownNameError, match=r"'u'.*truncated"):
        ss.open_fields(tmp_path / "data")["u"]


def test_damage_within_packed_values_costs_only_their_level(tmp_path, caplog):
    bad, starts = packed("grid_complex")
    bad[starts[5] + 36] = 200
    (tmp_path / "data").write_bytes(bad + grib_message(VALUES, level=850))
    found = ss.open_fields(tmp_path / "data")["t"].sample(0, 42, [500, 850])
    np.testing.assert_allclose(found, [np.nan, VALUES[0, 0]], atol=0.01)
    assert "byte 0 has damaged data" in caplog.text
