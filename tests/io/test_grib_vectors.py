"""A GRIB grid's flag says which way every vector on it runs."""

import eccodes
import numpy as np
import pytest
from grib_samples import opened

PAIRS = {  # by edition: the keys of the first component, whose number the second follows
    1: [
        {"indicatorOfParameter": 33, "indicatorOfTypeOfLevel": 105, "level": 10},
        {"indicatorOfParameter": 33, "indicatorOfTypeOfLevel": 6},
        {"indicatorOfParameter": 49},
        {"centre": 98, "table2Version": 228, "indicatorOfParameter": 246},
        {"centre": 98, "table2Version": 228, "indicatorOfParameter": 131},
    ],
    2: [
        *(
            {"parameterNumber": 2, "typeOfLevel": "heightAboveGround", "level": z}
            for z in (10, 200)
        ),
        {"parameterNumber": 2, "typeOfLevel": "heightAboveGround", "level": 100, "centre": 98},
        {"parameterNumber": 2, "typeOfLevel": "maxWind"},
        *({"parameterNumber": number} for number in (15, 17, 23, 27, 41, 56)),
    ],
}


def on_rotated_grid(edition, flag, keys, second):
    """10 in the first component and 0 in the second, round 40°E on a grid whose pole is at 0°."""
    handle = eccodes.codes_grib_new_from_samples(f"rotated_ll_sfc_grib{edition}")
    number = "indicatorOfParameter" if edition == 1 else "parameterNumber"
    table = {"table2Version": 2} if edition == 1 else {"parameterCategory": 2}
    grid = {"Ni": 5, "Nj": 5, "iDirectionIncrementInDegrees": 1, "jDirectionIncrementInDegrees": 1}
    for end, (lon, lat) in {"First": (38, 2), "Last": (42, -2)}.items():
        grid[f"longitudeOf{end}GridPointInDegrees"] = lon
        grid[f"latitudeOf{end}GridPointInDegrees"] = lat
    grid |= {"latitudeOfSouthernPoleInDegrees": -40, "longitudeOfSouthernPoleInDegrees": 0}
    given = {"centre": 7, **table, **grid, "uvRelativeToGrid": flag, **keys}
    for key, value in (given | {number: keys[number] + second}).items():
        eccodes.codes_set(handle, key, value)
    eccodes.codes_set_values(handle, np.full(25, 0.0 if second else 10.0))
    message = eccodes.codes_get_message(handle)
    eccodes.codes_release(handle)
    return message


@pytest.mark.parametrize("flag", [0, 1])
@pytest.mark.parametrize(("edition", "keys"), [(e, k) for e in PAIRS for k in PAIRS[e]], ids=str)
def test_the_flag_holds_for_every_pair(tmp_path, edition, keys, flag):
    fields = opened(tmp_path, *(on_rotated_grid(edition, flag, keys, n) for n in (0, 1)))
    first, second = fields.values()
    assert first.along_grid == second.along_grid == bool(flag)
    if flag:
        # The rotated equator is a great circle that peaks at 50°N, 40° before this point.
        lat = np.arcsin(np.sin(np.radians(50)) * np.cos(np.radians(40)))
        lon = np.arctan2(np.sin(np.radians(40)), np.cos(np.radians(50)) * np.cos(np.radians(40)))
        east = 10 * np.cos(np.radians(50)) / np.cos(lat)  # Clairaut's relation
        true = [fields[f"{f.name}_true"].sample(*np.degrees([lon, lat])) for f in (first, second)]
        np.testing.assert_allclose(true, [east, -np.sqrt(100 - east**2)], atol=0.01)


def test_gusts_are_not_the_wind(tmp_path):
    at_10m = {"typeOfLevel": "heightAboveGround", "level": 10}
    messages = [
        on_rotated_grid(2, 1, {"parameterNumber": number, **at_10m}, second)
        for number in (23, 2)
        for second in (0, 1)
    ]
    names = {field.name: field.standard_name for field in opened(tmp_path, *messages).values()}
    assert (names.pop("10u"), names.pop("10v")) == ("x_wind", "y_wind")
    assert list(names.values()) == ["x_wind_gust", "y_wind_gust"]
