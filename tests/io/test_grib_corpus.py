"""Producers' own files that are easy to misread. The values are from ecCodes and netCDF4."""

import numpy as np
import pytest

import skyslice as ss


def stored(field):
    return field.read(field.step_at(None, None)).values


def test_mrms_reflectivity(corpus):
    (field,) = ss.open_fields(corpus / "faults/mrms_refl.grib2").values()
    assert (field.name, field.units) == ("ReflectivityAtLowestAltitude", "dBZ")
    assert field.times == (np.datetime64("2023-04-06T12:00:39"),)
    values = stored(field)
    echoes = values[~np.isnan(values)]
    assert (len(echoes), echoes.min(), echoes.max()) == (930_281, -31, 60)
    assert field.sample(-102.985, 50.985) == pytest.approx(60, abs=0.01)


def test_arome_cloud_cover(corpus):
    (field,) = ss.open_fields(corpus / "faults/arome_tcdc.grib2").values()
    assert (field.long_name, field.units) == ("Total cloud cover", "%")
    assert field.times == (np.datetime64("2026-04-13T22:00"),)
    assert np.isnan(values := stored(field)).sum() == 138_076
    assert np.nanmean(values, dtype=float) == pytest.approx(64.898, abs=1e-3)


def test_cosmo_on_one_layer(corpus):
    fields = ss.open_fields(corpus / "faults/cosmo_t_p.grb")
    t, pressure = fields["t"], fields["pres"].to("hPa")
    assert t.times == (np.datetime64("2011-08-18T12:00"),)
    assert t.sample(10.9775, 42.2446, 888.314) == pytest.approx(294.557, abs=0.01)
    assert pressure.sample(10.9775, 42.2446) == pytest.approx(888.314, abs=0.01)
    extremes = [f(stored(field)) for field in (t, pressure) for f in (np.min, np.max)]
    np.testing.assert_allclose(extremes, [274.01, 302.58, 625.95, 895.41], atol=0.01)


def test_jra3q_without_its_levels_at_0_hpa(corpus):
    t = ss.open_fields(corpus / "faults/jra3q_pl.nc")["Temperature"]
    assert (len(t.levels), t.levels.pressure_range, len(t.times)) == (40, (1, 1000), 20)
    np.testing.assert_allclose(t.sample(-138.375, 64.9947, [500, 1]), [241.313, 258.567], atol=2e-3)
    assert t.source.left_out == ["5 levels: the file gives 0 hPa, which is no pressure"]


def test_icon_without_its_positions_names_their_files(corpus):
    fields, cause = ss.open_fields(corpus / "grids/icon_lsm_global.grib2"), "CLAT and CLON"
    assert not fields
    assert {cause in reason for reason in fields.unusable.values()} == {True}
