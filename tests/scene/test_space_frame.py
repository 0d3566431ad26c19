"""`Space` shows all tracks, and the Earth, in one frame."""

from dataclasses import replace

import erfa
import numpy as np
import pytest
from internals import caption_of, chains_of, drawings_of

import skyslice as ss
from skyslice.scene.composition import composition_of
from skyslice.scene.transforms import in_scene

TIMES = np.datetime64("2020-01-02T06:00", "us") + np.array([0, 60], "timedelta64[s]")
UT, TT = (2458850.5, 0.25), (2458850.5, 0.25 + 69.184 / 86_400)
FROM_GCRF = {
    "EME2000": np.eye(3),
    "ECLIPJ2000": erfa.rx(np.radians(84_381.448 / 3600), np.eye(3)),
    "TEME": erfa.rz(erfa.eqeq94(*TT), erfa.pnm80(*TT)),
    "ITRF": erfa.c2t06a(*TT, *UT, 0, 0),
}
POINTS = np.array([[4e6, -3e6, 5e6], [4e6, -2e6, 6e6]])
ARROW = np.array([0, 100.0, 0])


def tracks_in(frame, time=TIMES, centre="EARTH"):
    """The same first point, with the same arrow, in any frame."""
    turn = FROM_GCRF.get(frame, np.eye(3))
    columns = dict(zip("xyzabc", [*(turn @ POINTS.T), *(turn @ ARROW)], strict=True))
    tracks = ss.Tracks.from_arrays(time, frame=frame, **columns)
    return replace(tracks, centre=centre, origin=f"{frame or 'bare'}.oem")


def space(*contents, **options):
    scene = ss.Scene(ss.Space(), "black", **options)
    for each in contents:
        scene.add(ss.Trajectories(each) if isinstance(each, ss.Tracks) else each)
    return scene


def starts(scene):
    shown = composition_of(scene).latest().values()
    lines = [each.primitives[0] for each in shown if type(each.source) is ss.Trajectories]
    return np.array([in_scene(each.chain[0], each.transform) for each in lines])


@pytest.mark.parametrize(
    ("earth", "frames", "chosen"),
    [
        (None, ["EME2000", "ECLIPJ2000"], "EME2000"),
        (None, ["ECLIPJ2000", "TEME", "ITRF"], "ECLIPJ2000"),
        ("ITRF", ["ITRF", "TEME"], "TEME"),
        ("ITRF", ["ITRF"], "ITRF"),
        ("ECLIPJ2000", ["TEME", "ITRF"], "ECLIPJ2000"),
    ],
)
def test_all_layers_meet_in_one_frame(earth, frames, chosen):
    layers = [
        ss.Trajectories(tracks_in(frame), markers=["start"], vectors=list("abc"), vector_scale=1)
        for frame in frames
    ]
    scene = space(*layers, *([ss.Earth(earth)] if earth else []))
    for drawing, frame in zip(drawings_of(scene), frames, strict=True):
        line, arrows, marker = chains_of(drawing)
        np.testing.assert_allclose(
            [line[0], marker[0]], [FROM_GCRF[chosen] @ POINTS[0]] * 2, atol=5
        )
        np.testing.assert_allclose(arrows[1] - arrows[0], FROM_GCRF[chosen] @ ARROW, atol=1e-3)
        assert drawing.layer.tracks.frame == frame
    caption = caption_of(scene)
    said = " ".join([caption.title, *caption.lines])
    assert said.count(f"shown in {chosen}") == sum(frame != chosen for frame in frames)


def test_the_frame_stays_when_a_layer_is_hidden_and_follows_when_it_goes():
    scene = space(tracks_in("EME2000"), tracks_in("ECLIPJ2000"))
    scene.layers[0].visible = False
    np.testing.assert_allclose(starts(scene), POINTS[:1])
    hit = scene.pick(*scene.project(POINTS.mean(axis=0)))
    assert hit.layer == scene.layers[1]
    scene.remove(scene.layers[0])
    np.testing.assert_allclose(starts(scene)[0], FROM_GCRF["ECLIPJ2000"] @ POINTS[0])


def test_the_earth_turns_under_an_inertial_track():
    def picture(earth):
        return space(earth, tracks_in("TEME"), annotations=False).snapshot((96, 96))

    np.testing.assert_array_equal(picture(ss.Earth()), picture(ss.Earth("TEME")))


def test_a_place_on_the_earth_with_no_time_turns_with_it():
    scene = space(tracks_in("EME2000"), tracks_in("ITRF", time=None), time=TIMES[0])
    np.testing.assert_allclose(starts(scene)[1], POINTS[0], atol=0.1)
    scene.time = TIMES[0] + np.timedelta64(43_082, "s")  # half a sidereal day
    np.testing.assert_allclose(starts(scene)[1], POINTS[0] * [-1, -1, 1], atol=3e4)


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        (tracks_in("EME2000"), tracks_in("ICRF", centre="BENNU"), "place of Bennu is unknown"),
        (tracks_in("ICRF", centre="BENNU"), ss.Earth(), "place of Bennu is unknown"),
        (tracks_in("EME2000"), tracks_in("B1950"), "axes of B1950 are unknown"),
        (tracks_in("B1950"), ss.Earth(), "axes of B1950 are unknown"),
        (tracks_in("EME2000"), tracks_in("", centre=""), "no named frame.*frame="),
        (tracks_in("EME2000", time=None), tracks_in("ITRF", time=None), "without a time"),
    ],
)
def test_what_cannot_be_converted_is_refused(first, second, message):
    scene = space(first)
    with pytest.raises(ss.ArgumentError, match=message):
        scene.add(ss.Trajectories(second) if isinstance(second, ss.Tracks) else second)
    assert len(scene.layers) == 1


@pytest.mark.parametrize(
    "contents",
    [
        [tracks_in("B1950", centre="SUN"), tracks_in("B1950", centre="SUN")],
        [ss.Tracks.from_arrays(x=0, y=0, z=0), tracks_in("ICRF", centre="SUN")],
        [ss.Earth("EME2000"), tracks_in("", centre="")],
        [ss.Earth("EME2000"), tracks_in("ITRF", time=None)],
    ],
)
def test_what_needs_no_conversion_is_drawn_as_it_is(contents):
    np.testing.assert_array_equal(starts(space(*contents))[-1], [contents[-1][a][0] for a in "xyz"])


def test_tracks_that_come_to_misfit_are_left_out_with_the_reason(tmp_path):
    scene = space(tracks_in("EME2000"), tracks_in("ECLIPJ2000"))
    scene.layers[1].tracks = tracks_in("ICRF", centre="BENNU")
    assert len(drawings_of(scene)) == 1
    assert "since the place of Bennu is unknown" in caption_of(scene).lines[-1]
