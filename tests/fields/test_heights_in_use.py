"""Maps, layers and curtains of synthetic data on heights."""

import numpy as np
import pytest
import xarray as xr
from height_samples import HILL, LON, MAP, PLACES, columns, hill_at, on_heights, orography
from internals import graphics_of
from numpy.testing import assert_allclose

import skyslice as ss
from skyslice.fields import field as field_module
from skyslice.fields import parts
from skyslice.io.fields.joined import JoinedSource

METRES = {"units": "m"}
HALVES = np.append(np.arange(12_000.0, 199, -200), 0) * np.linspace(1, 0.5, 61)


def with_half_levels():
    halves = columns(HALVES) + columns(1 - HALVES / 12_000) * HILL
    layers = (halves[1:] + halves[:-1]) / 2
    return on_heights(layers, "height", z_ifc=(("height_2", *MAP), halves, METRES))


def above_ground():
    axis = "z", HALVES, METRES | {"standard_name": "height"}
    return on_heights(columns(HALVES) + HILL, coords={"z": axis}, orog=orography())


def altitudes():
    return on_heights(columns(HALVES), coords={"z": ("z", HALVES, METRES)}, orog=orography())


@pytest.mark.parametrize("make", [with_half_levels, above_ground, altitudes])
@pytest.mark.parametrize("name", ["t", "wind_speed", "vorticity"])
def test_a_map_of_a_large_field_reads_few_levels_and_is_the_same(make, name, monkeypatch):
    def map_at(height):
        data = make()
        data["t"] += np.cos(data["t"])
        data["v"] += data["u"] * LON
        field = ss.open_fields(data)[name]
        len(field.levels)  # which samples all their heights, to order them
        counts.clear()
        return ss.HorizontalSection(height=height, fill=field).values()[field.name].values

    heights, counts, read = (0, 700, 5000, 12_000, 20_000), [], JoinedSource._values
    whole = [map_at(height) for height in heights]

    def counted(self, case, window, labels):
        counts.append(len(labels))
        return read(self, case, window, labels)

    monkeypatch.setattr(parts, "WORTH_PARTING", 0)
    monkeypatch.setattr(field_module, "LARGE", 1000)
    monkeypatch.setattr(JoinedSource, "_values", counted)
    for height, expected in zip(heights, whole, strict=True):
        assert_allclose(map_at(height), expected, rtol=1e-6)
        assert 0 < max(counts) < 25
    assert np.isfinite(whole[2]).all() and 0 < np.isfinite(whole[1]).mean() < 1


def test_a_value_of_flexpart_fills_its_layer():
    axis = "height", [100.0, 500, 2000], {"units": "meters", "long_name": "height above ground"}
    data = xr.Dataset(
        {"spec001_mr": (("height", *MAP), columns([7, 5, 3])), "ORO": orography()},
        PLACES | {"height": axis},
        {"ldirect": 1, "loutstep": 3600},
    )
    heights = hill_at(8.5, 46.4) + np.array([-5, 1, 99, 101, 499, 501, 1999, 2001])
    found = ss.open_fields(data)["spec001_mr"].sample(8.5, 46.4, height=heights)
    assert_allclose(found, [np.nan, 7, 7, 5, 5, 3, 3, np.nan])


def test_a_curtains_track_is_coloured_by_its_own_pressure_on_an_axis_of_height():
    fields = ss.demo_fields(5, 10, days=0)
    track = ss.Tracks.from_arrays(lon=[-30, 0], lat=[70, 70], pressure=[700, 300])
    scene = ss.Scene(ss.Map(vertical="height"))
    scene.add(ss.VerticalSection(track, fill=fields["t"], track_color="pressure"))
    scene.snapshot((200, 150))
    (bar,) = (bar for bar in graphics_of(scene).bars if bar.name == "Pressure")
    assert_allclose(np.array(bar.scale.levels)[[0, -1]], [300, 700])
