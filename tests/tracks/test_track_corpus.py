"""Real files against values that were worked out independently."""

import json

import numpy as np

import skyslice as ss
from skyslice import times
from skyslice.tracks import frames


def entries(folder):
    return json.loads((folder / "expected.json").read_text())


def test_track_files(corpus):
    formats = ("lagranto-text", "lagranto-text-v2", "ccsds-oem-kvn")
    chosen = [entry for entry in entries(corpus / "tracks") if entry["format"] in formats]
    assert len(chosen) == 10
    for entry in chosen:
        tracks = ss.open_tracks(corpus / "tracks" / entry["file"])
        assert (len(tracks), tracks.valid.sum()) == (entry["tracks"], entry["points"])
        first = tracks[0].to_xarray().isel(point=tracks[0].valid)
        for index, expected in ((0, entry["first"]), (-1, entry["last"])):
            point = first.isel(point=index)
            assert point["time"].values == times.as_time(expected["time"])
            position = expected.get("xyz_m") or [expected[key] for key in list(expected)[1:4]]
            np.testing.assert_allclose(
                [point[name] for name in list(first)[1:4]], position, atol=1e-5
            )


def test_an_inertial_orbit_lands_on_the_earth_fixed_one(corpus):
    inertial, fixed = (
        ss.open_tracks(corpus / f"tracks/oem/iss_2017_{f}.oem") for f in ("gcrf", "itrf")
    )
    xyz, expected = (
        np.stack([tracks[axis] for axis in "xyz"], axis=1) for tracks in (inertial, fixed)
    )
    turned = frames.to_earth_fixed("GCRF", times.as_seconds("time", inertial.time), xyz)
    assert np.linalg.norm(turned - expected, axis=1).max() < 1
