import numpy as np
import pytest

from skyslice.scene.extremes import peaks

Y, X = np.mgrid[:120, :160]


@pytest.mark.parametrize("width", [3, 15, 50])
def test_a_peak_is_found_however_broad(width):
    values = 20 * np.exp(-((X - 90) ** 2 + (Y - 55) ** 2) / width**2)
    assert np.transpose(peaks(values, 5, 1, False)).tolist() == [[55, 90]]


def test_ridges_and_noise_are_no_peaks(random):
    values = 20 * np.exp(-((Y - 55) ** 2) / 400) + random.uniform(0, 0.5, X.shape)
    assert not len(peaks(values, 5, 1, True)[0])


def test_a_narrow_peak_is_found_beside_a_higher_one():
    narrow = 3 * np.exp(-((X - 84) ** 2) / 150 - (Y - 55) ** 2 / 6)
    higher = 20 * np.exp(-((X - 84) ** 2 + (Y - 64) ** 2) / 4)
    assert np.transpose(peaks(narrow + higher, 5, 1, False)).tolist() == [[64, 84], [55, 84]]
