import numpy as np
import pytest
from synthetic_data import by_level, isobaric, plane

import skyslice as ss
from skyslice.base import units
from skyslice.fields import field


@pytest.mark.parametrize(
    ("spelt", "meant"),
    [
        ("deg_C", "degC"),
        ("Celsius", "degC"),
        ("degrees_K", "K"),
        ("ms-1", "m s-1"),
        ("m s{-1}", "m s-1"),
        ("meters per second", "m s-1"),
        ("Pascal/s", "Pa s-1"),
        ("m2.s-2", "m2 s-2"),
        ("m+2 s-2", "m2 s-2"),
        ("mb", "hPa"),
    ],
)
def test_spellings(spelt, meant):
    assert units.tidy(spelt) == meant


def test_only_differences_change_units_with_no_offset():
    t = plane(280)
    bias = t - plane(278)
    shown = [
        each.to("°C").sample(1, 41, 500) for each in (-bias, abs(-bias), bias + bias, t - bias)
    ]
    np.testing.assert_allclose(shown, [-2, 2, 4, 4.85], atol=1e-4)


def test_relative_humidity_where_water_would_boil():
    dataset = isobaric(270, (1, 2))
    fields = ss.open_fields(dataset.assign(q=(dataset["t"] * 0 + 4e-6).assign_attrs(units="1")))
    assert fields["rh"].sample(1, 41, 1) == pytest.approx(100 * 6.43e-4 / 485, rel=0.01)


def test_places_far_apart_in_a_huge_field_are_read_apart(monkeypatch):
    monkeypatch.setattr(field, "LARGE", 2**17)
    monkeypatch.setattr(field, "MOST_BYTES", 2**18)
    lon, lat = np.arange(0, 200, 0.5), np.arange(-80, 80, 0.5)
    t = ss.open_fields(isobaric(lon + by_level(0, 0), lon=lon, lat=lat))["t"]
    values = t.sample([1.2, 190.1, 300, 95], [-79, 70, 0, 3], 600)
    np.testing.assert_allclose(values, [1.2, 190.1, np.nan, 95], rtol=1e-6)
    assert np.isnan(t.sample(300, 0, 600))
