import erfa
import numpy as np
import pytest

import skyslice as ss
from skyslice.tracks import curves, named_axes
from skyslice.tracks.growing import GrowingTracks
from skyslice.tracks.interpolation import STATE, curve_of


def numbered(values):
    return ss.Tracks.from_arrays(x=values, y=0, z=0)


def test_indexing_and_filtering():
    tracks = numbered([[1, 2], [3, np.nan], [5, 6]])
    assert tracks[-1]["x"].tolist() == [5, 6]
    assert tracks[[2, 0]]["x"].tolist() == [5, 6, 1, 2]
    assert tracks[tracks.maximum("x") > 2].minimum("x").tolist() == [3, 5]
    assert tracks[::2].to_xarray()["track"].values.tolist() == [0, 0, 1, 1]
    with pytest.raises(ss.OutOfRangeError):
        tracks[3]


@pytest.mark.parametrize(
    "arrays",
    [
        {"lon": 1},
        {"lon": [1, 2], "lat": [1, 2, 3]},
        {"lon": 1, "lat": 100},
        {"lon": np.inf, "lat": 0},
        {"lon": 0, "lat": 0, "pressure": 85_000},
    ],
)
def test_impossible_arrays_are_refused(arrays):
    with pytest.raises(ss.ArgumentError):
        ss.Tracks.from_arrays(**arrays)


def test_growing_tracks_equal_the_whole(random):
    expected = [[0.0], [1.0]]
    growing = GrowingTracks(numbered(expected))
    for _ in range(12):
        if random.random() < 0.4:
            new = random.random((2, random.integers(3)))
            growing.append(numbered(new))
            expected += new.tolist()
        else:
            more = random.random((len(expected), random.integers(3)))
            growing.extend(numbered(more))
            expected = [old + new for old, new in zip(expected, more.tolist(), strict=True)]
    assert [track["x"].tolist() for track in growing.whole()] == expected
    for piece in growing.pieces:
        for index, value in enumerate(piece.tracks["x"]):
            track, point = piece.track_and_point(index)
            assert expected[track][point] == value


def kepler(seconds, eccentricity):
    rate, axis = np.sqrt(3.986e14 / 7e6**3), 7e6
    anomaly = rate * seconds
    for _ in range(60):
        anomaly = rate * seconds + eccentricity * np.sin(anomaly)
    minor, turning = np.sqrt(1 - eccentricity**2), rate / (1 - eccentricity * np.cos(anomaly))
    xyz = axis * np.c_[np.cos(anomaly) - eccentricity, minor * np.sin(anomaly), 0 * anomaly]
    return xyz, axis * turning[:, None] * np.c_[
        -np.sin(anomaly), minor * np.cos(anomaly), 0 * anomaly
    ]


@pytest.mark.parametrize(
    ("step", "eccentricity", "metres"),
    [(240, 0.001, 1), (-240, 0.001, 1), (1900, 0.001, 1500), (3500, 0, 1), (60, 0.5, 30)],
)
def test_an_ephemeris_is_followed_between_its_points(step, eccentricity, metres):
    seconds = step * np.arange(30.0)
    xyz, velocity = kepler(seconds, eccentricity)
    quarter_degrees = 4 * np.degrees(curves.orbit_turns(xyz, velocity, seconds))
    places = curves.places_for(quarter_degrees, np.ones(29, bool))
    time = np.datetime64("2024-01-01", "s") + seconds.astype(int)
    orbit = ss.Tracks.from_arrays(time, **dict(zip(STATE, [*xyz.T, *velocity.T], strict=True)))
    filled = curve_of(orbit).states(places)[0]
    assert np.linalg.norm(filled - kepler(step * places, eccentricity)[0], axis=1).max() < metres
    assert np.linalg.norm(np.diff(filled, axis=0), axis=1).max() < 7e6 * np.radians(0.5)


def test_the_interpolated_rotation_equals_the_full_one(random):
    seconds, vectors = random.uniform(1.5e9, 1.8e9, 40), random.normal(0, 7e6, (40, 3))
    matrices = erfa.c2t06a(
        2440587.5, (seconds + 69.184) / 86_400, 2440587.5, seconds / 86_400, 0, 0
    )
    expected = np.einsum("nij,nj->ni", matrices, vectors)
    np.testing.assert_allclose(
        named_axes.to_earth_fixed("GCRF", seconds, vectors), expected, atol=0.1
    )
