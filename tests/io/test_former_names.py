"""Scene files of version 1 name variables as release 0.1.0 did. The keys here are its names."""

import json

import numpy as np
import pytest
from grib_samples import above, member, message, opened, total, value_of, written

import skyslice as ss

CASES = {
    "a code table's name": (
        [message(1, flat=True, centre=85, parameterCategory=6, parameterNumber=1)],
        {"param0_6_1": "total_cloud_cover"},
    ),
    "three periods": (
        [total(1, 9, 12), total(2, 0, 12), total(3, 6, 12)],
        {"tp": "tp_3h", "tp_surface": "tp", "tp_surface_accum_6h": "tp_6h"},
    ),
    "a probability over its quantity": (
        [total(1, 0, 6), total(2, 0, 6, template=9, **above(1))],
        {"tp": "tp"},
    ),
    "a probability alone": ([total(2, 0, 6, template=9, **above(1))], {"tp": "tp_prob_gt_1"}),
    "a spread before its mean": (
        [message(1, 2, derivedForecast=4), message(2, 2, derivedForecast=0), message(3, flat=True)],
        {"t": "t_spread", "t_pl": "t", "t_surface": "t_surface"},
    ),
    "members and their spread": (
        [message(1, 2, derivedForecast=4), member(1, 1), member(2, 2)],
        {"t": "t"},
    ),
    "percentiles": (
        [message(p, 6, percentileValue=p) for p in (90, 50, 10)],
        {"t": "t_p90", "t_pl": "t_p50", "t_pl_percentileValue_10": "t_p10"},
    ),
    "two grids": (
        [message(1), message(2, centre=7, longitudeOfLastGridPointInDegrees=6)],
        {"t": "t", "t_pl": "t_kwbc"},
    ),
    "an unknown kind of level": (
        [message(1), message(2, typeOfFirstFixedSurface=140, scaledValueOfFirstFixedSurface=5)],
        {"t": "t", "t_unknown5": "t_level140_5"},
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_a_former_name_leads_to_its_field(tmp_path, case):
    messages, expected = CASES[case]
    fields = opened(tmp_path, *messages)
    assert fields.former_names() == expected
    for former in expected.keys() - fields.keys():
        if former in ("t", "tp"):  # a statistic does not answer to its quantity's name
            with pytest.raises(ss.UnknownNameError):
                fields[former]
        else:
            assert fields[former] == fields[expected[former]]


def test_a_scene_of_radar_data_finds_its_name_and_its_seconds(tmp_path):
    numbers = {"discipline": 209, "parameterCategory": 3, "parameterNumber": 57}
    written(tmp_path / "radar.grib2", message(30, flat=True, centre=161, **numbers, second=39))
    minute = {"time": "2020-01-02T06:00:00"}
    field = {"variable": [{"data": "fields1"}, "param209_3_57"]}
    fills = field, {"sel": [field], "with": {"time": minute}}
    document = {
        "format": "skyslice scene",
        "version": 1,
        "data": {"fields1": {"open_fields": [[{"file": "radar.grib2"}]], "first_time": minute}},
        "world": {"type": "Map"},
        "time": minute,
        "camera": {"fov": 22.0, "orthographic": False, "framing": [None, None]},
        "layers": [
            {"type": "HorizontalSection", "pressure": 500, "fill": {"type": "Fill", "field": fill}}
            for fill in fills
        ],
    }
    (tmp_path / "scene.json").write_text(json.dumps(document))
    scene = ss.load_scene(tmp_path / "scene.json")
    assert scene.time == np.datetime64("2020-01-02T06:00:39")
    assert [value_of(layer.fill.field) for layer in scene.layers] == [30, 30]
