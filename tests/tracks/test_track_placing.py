"""Where tracks stand in a world, and what the command line makes of them."""

import erfa
import numpy as np
import pytest
from internals import caption_of, drawings_of, labels_of
from synthetic_data import OEM
from track_samples import HORIZONS, HYSPLIT, PLAN, TLE

import skyslice as ss
from skyslice.io.files import find_files
from skyslice.presets.files import scene_of
from skyslice.presets.request import Request


@pytest.fixture
def show(tmp_path):
    def show(*texts, **request):
        for index, text in enumerate(texts):
            (tmp_path / str(index)).write_text(text, encoding="utf-8")
        paths = [tmp_path / str(index) for index in range(len(texts))]
        return scene_of(find_files(paths), Request(**request))

    return show


def line(scene, index=-1):
    return drawings_of(scene)[index].path.chain[:]


def test_a_flight_level_stands_at_its_standard_pressure(show):
    scene = show(PLAN)
    pressure = 1013.25 * (1 - 0.0065 * 10_668 / 288.15) ** 5.25588
    assert line(scene)[-1, 2] == pytest.approx(
        scene.layout().height_of_pressure(pressure), rel=1e-4
    )
    labels = labels_of(drawings_of(scene)[0])
    assert labels.texts == ("Zürich",)
    np.testing.assert_allclose(labels.anchors[0], line(scene)[0])


def test_pressure_is_preferred_and_a_shallow_layer_gets_a_low_axis(show):
    scene = show(HYSPLIT)
    assert line(scene)[0, 2] == pytest.approx(scene.layout().height_of_pressure(990))
    assert scene.layout().top == 900


def test_a_height_above_ground_stands_on_the_ground_that_is_drawn(show):
    scene = show("lon,lat,height_agl\n0,0,0\n0.1,0,100\n")
    assert line(scene)[0, 2] == 0 < line(scene)[-1, 2]
    assert "above ground" in caption_of(scene).title


def test_tracks_in_the_sea_lie_on_the_map_coloured_by_depth(show):
    scene = show("lon,lat,depth\n0,0,0\n0.1,0,2000\n")
    assert not line(scene)[:, 2].any()
    assert drawings_of(scene)[0].bar[1:4] == ("depth", "m", True)
    plain = ss.Scene(ss.Map())
    plain.add(ss.Trajectories(ss.Tracks.from_arrays(lon=[0, 0.1], lat=0, height=-2000)))
    assert not line(plain)[:, 2].any()


def test_a_sensor_that_reports_every_other_row_still_gives_a_line(show):
    rows = "".join(f"{n / 100},0,{'' if n % 2 else 900 - n}\n" for n in range(20))
    assert not np.isnan(line(show("lon,lat,pressure\n" + rows))).any()


def test_a_satellite_is_over_the_right_place_on_the_globe_and_inertial_in_space(show):
    space, globe = line(show(TLE))[0], line(show(TLE, world="globe"))[0]
    np.testing.assert_allclose(globe, erfa.rz(erfa.gmst82(2458850.5, 0.25), np.eye(3)) @ space)


def test_orbits_in_different_frames_share_a_scene(show):
    scene, tilt = show(OEM, HORIZONS), np.radians(23.4392911)
    y, z = 1e3 * np.cos(tilt) - 2e3 * np.sin(tilt), 1e3 * np.sin(tilt) + 2e3 * np.cos(tilt)
    np.testing.assert_allclose(line(scene)[0], (-7e6, y, z), atol=1e-3)


def test_a_track_about_another_body(show):
    mars = OEM.replace("EARTH", "MARS")
    bennu = OEM.replace("EARTH", "BENNU")
    assert [body.name for body in show(mars).shown(ss.Body)] == ["Mars"]
    assert [body.name for body in show(OEM, mars).shown(ss.Body)] == ["Earth", "Mars"]
    assert labels_of(drawings_of(show(bennu))[0]).texts == ("Bennu",)
    with pytest.raises(ss.ArgumentError, match=r"(?i)bennu"):
        show(bennu, world="globe")
    with pytest.raises(ss.ArgumentError, match="the place of Bennu is unknown"):
        show(OEM, bennu)


def test_states_many_revolutions_apart_are_joined_straight(show):
    points = line(show(OEM.replace("2020-01-02T06:03", "2020-02-02T06:03")))
    assert np.linalg.norm(points, axis=1).max() < 7.001e6


def test_a_file_with_no_point_says_so(show):
    with pytest.raises(ss.FileError, match="holds no point"):
        show("lon,lat\n")
