"""Small synthetic track files, one or more for each text format."""

import numpy as np
import xarray as xr


def assert_same(tracks, expected):
    xr.testing.assert_identical(tracks.to_xarray(), expected.to_xarray())
    assert list(tracks.to_xarray()) == list(expected.to_xarray())
    np.testing.assert_array_equal(tracks.offsets, expected.offsets)
    np.testing.assert_array_equal(tracks.names, expected.names)
