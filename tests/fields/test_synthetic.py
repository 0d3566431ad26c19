import numpy as np

import skyslice as ss

FIELDS = ss.demo_fields(0.5, levels=60, region=(-60, 30, 25, 75))


def sample(name, *place):
    return FIELDS[name].sel(FIELDS[name].times[6]).sample(*place)


def test_temperature_is_hydrostatic_and_wind_nearly_geostrophic():
    lon, lat = np.meshgrid(np.arange(-50, -12, 4.0), np.arange(40, 62, 3.0))
    thickness = sample("z", lon, lat, 480) - sample("z", lon, lat, 520)
    np.testing.assert_allclose(
        thickness / 287.05 / np.log(520 / 480), sample("t", lon, lat, 500), atol=0.5
    )
    slope = (sample("z", lon, lat + 0.5, 300) - sample("z", lon, lat - 0.5, 300)) / 111_195
    balanced = -slope / (1.458e-4 * np.sin(np.radians(lat)))
    np.testing.assert_allclose(sample("u", lon, lat, 300), balanced, rtol=0.08, atol=1)


def test_it_has_a_jet_mountains_and_rising_parcels():
    pressure = np.arange(100, 900, 25.0)
    jet = np.nanmax(sample("u", 10, np.arange(30, 70.0)[:, None], pressure), axis=0)
    assert 40 < jet.max() < 80
    assert 200 <= pressure[jet.argmax()] <= 400
    assert np.isnan(sample("t", 10, 46.3, 850))
    assert np.median(920 - ss.demo_tracks().minimum("pressure")) > 450
    assert "synthetic" in FIELDS.origin
