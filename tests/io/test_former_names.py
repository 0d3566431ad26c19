"""Scene files of version 1 name variables as release 0.1.0 did. The keys here are its names."""

import pytest
from grib_samples import above, member, message, opened, total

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
    assert opened(tmp_path, *messages).former_names() == expected
