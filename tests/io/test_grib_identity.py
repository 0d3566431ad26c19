"""Whatever tells two GRIB messages apart makes two fields; what changes along a series does not."""

import eccodes
import numpy as np
import pytest
from grib_samples import (
    RAIN,
    above,
    caption_of,
    member,
    message,
    opened,
    series_of,
    total,
    value_of,
    values_of,
    written,
)

import skyslice as ss
from skyslice.fields import quantities

ECMWF = {"localDefinitionNumber": 1, "edition": 1}
QUANTITIES = [each for each in vars(quantities).values() if isinstance(each, quantities.Quantity)]


@pytest.mark.parametrize("order", [1, -1])
def test_rain_and_its_probability(tmp_path, order):
    messages = total(7.5, 0, 6), total(90, 0, 6, template=9, **above(254, 2))
    fields = opened(tmp_path, *messages[::order])
    assert values_of(fields) == {"tp": 7.5, "tp_prob_gt_2.54": 90}
    chance = fields["tp_prob_gt_2.54"]
    assert (fields["tp"].units, chance.units) == ("kg m**-2", "%")
    assert chance.long_name == "Probability of total precipitation above 2.54 kg m-2"


def test_thresholds_with_one_probability_number(tmp_path):
    fields = opened(tmp_path, *(total(60 - x, 0, 6, template=9, **above(x)) for x in (1, 5, 10)))
    assert values_of(fields) == {"tp_prob_gt_1": 59, "tp_prob_gt_5": 55, "tp_prob_gt_10": 50}


def test_one_threshold_however_it_is_scaled(tmp_path):
    steps = total(20, 0, 6, template=9, **above(5)), total(30, 6, 12, template=9, **above(500, 2))
    assert series_of(opened(tmp_path, *steps)["tp_prob_gt_5"]) == [20, 30]


def test_a_temperature_and_its_analysis_error(tmp_path):
    at_2m = {"typeOfLevel": "heightAboveGround", "level": 2}
    fields = opened(
        tmp_path, message(288, **at_2m), message(1.5, **at_2m, typeOfGeneratingProcess=7)
    )
    assert values_of(fields) == {"2t": 288, "2t_analysis_error": 1.5}
    assert value_of(fields["2t_analysis_error"].to("°C")) == 1.5


@pytest.mark.parametrize("order", [1, -1])
def test_members_beside_their_spread_and_mean_and_a_deterministic_run(tmp_path, order):
    messages = [member(250 + number, number) for number in (1, 2, 3)]
    messages += [message(1, 2, derivedForecast=4), message(252.5, 2, derivedForecast=0)]
    fields = opened(tmp_path, *[*messages, message(260)][::order])
    assert values_of(fields) == {"t": 251, "t_spread": 1, "t_mean": 252.5, "t_deterministic": 260}
    assert fields["t"].members == (1, 2, 3)
    assert value_of(fields["t"].mean()) == 252
    assert fields["temperature"] == fields["t"]


def test_an_ensemble_mean_alone_is_the_quantity(tmp_path):
    fields = opened(tmp_path, message(252, 2, derivedForecast=0))
    assert fields["t"].long_name == "Temperature, ensemble mean"
    assert fields["t_mean"] == fields["t"] == fields["temperature"]


@pytest.mark.parametrize("order", [1, -1])
def test_two_centres_with_the_same_member_numbers(tmp_path, order):
    messages = [member(c + n, n, centre=c) for c in (98, 7) for n in (1, 2)]
    fields = opened(tmp_path, *messages[::order])
    assert list(fields) == ["t", "t_kwbc"]
    assert [value_of(fields[name].mean()) for name in ("t_ecmf", "t_kwbc")] == [99.5, 8.5]
    assert "kwbc" in caption_of(fields["t_kwbc"])


def test_a_control_with_a_perturbed_members_number(tmp_path):
    control = member(240, 1, typeOfEnsembleForecast=0)
    fields = opened(tmp_path, control, member(251, 1), member(252, 2))
    assert values_of(fields) == {"t": 251, "t_control": 240}


def scaled(name, value, factor):
    return {f"scaleFactorOf{name}": factor, f"scaledValueOf{name}": value}


def sized(first, second):
    limits = scaled("FirstSize", first, 7) | scaled("SecondSize", second, 7)
    return {"parameterCategory": 20, "parameterNumber": 0, "typeOfSizeInterval": 2} | limits


def band(wave_number):
    return {"levelless": True, "NB": 1} | scaled("CentralWaveNumber", wave_number, 0)


def layer(first, second, other_type=100):
    types = {"typeOfFirstFixedSurface": 100, "typeOfSecondFixedSurface": other_type}
    return types | scaled("FirstFixedSurface", first, 0) | scaled("SecondFixedSurface", second, 0)


def periods(limit):
    return {"typeOfWavePeriodInterval": 3} | scaled("LowerWavePeriodLimit", limit, 0)


PAIRS = {  # a template, the keys of two messages, and the end of the second one's name
    "percentiles": (6, {"percentileValue": 10}, {"percentileValue": 90}, "p90"),
    "quantiles": (86, {"quantileValue": 1}, {"quantileValue": 2}, "q2of0"),
    "events": (5, above(270), above(270) | {"probabilityType": 4}, "prob_lt_270"),
    "extremes": (2, {"derivedForecast": 8}, {"derivedForecast": 9}, "ensemble_max"),
    "clusters": (3, {"clusterIdentifier": 1}, {"clusterIdentifier": 2}, "cluster_2"),
    "bias": (0, {}, {"typeOfGeneratingProcess": 3}, "bias-corrected"),
    "climate": (0, {}, {"typeOfGeneratingProcess": 9}, "climatological"),
    "processes": (8, *({"typeOfStatisticalProcessing": code} for code in (2, 3)), ""),
    "areas": (15, {"statisticalProcess": 0}, {"statisticalProcess": 2}, "area_maximum"),
    "gases": (
        40,
        *({"tablesVersion": 30, "constituentType": c} for c in (0, 4)),
        "carbon_monoxide_co",
    ),
    "aerosols": (44, sized(1, 10), sized(10, 25), "size_1_to_2.5_um"),
    "modes": (57, {"modeNumber": 1}, {"modeNumber": 2}, "mode_2"),
    "sources": (76, *({"sourceSinkChemicalPhysicalProcess": code} for code in (1, 2)), "2"),
    "tiles": (55, {"tileIndex": 1}, {"tileIndex": 2}, "tile_2"),
    "waves": (103, periods(10), periods(12), "period_above_12_s"),
    "bands": (32, band(160_000), band(100_000), "10_um"),
    "layers": (0, layer(50_000, 70_000), layer(50_000, 85_000), "50000-85000"),
    "odd layers": (0, layer(50_000, 1, 103), layer(50_000, 2, 103), "50000-2"),
    "unknown levels": (
        0,
        *({"typeOfFirstFixedSurface": code} for code in (140, 141)),
        "level141_100000",
    ),
}


@pytest.mark.parametrize("apart", [0, 6], ids=["at one time", "at two times"])
@pytest.mark.parametrize("kind", PAIRS)
def test_products_are_kept_apart(tmp_path, kind, apart):
    template, first, second, ending = PAIRS[kind]
    messages = message(1, template, **first), message(2, template, **second, hour=6 + apart)
    found = {value: name for name, value in values_of(opened(tmp_path, *messages)).items()}
    assert found.keys() == {1, 2}
    assert found[2].endswith(ending)
    turned = opened(tmp_path, *messages[::-1])
    assert value_of(turned[found[2]]) == 2


def test_each_key_of_each_template_counts(tmp_path):
    """Two messages that differ in any one byte of the template never become one value."""
    for template in (1, 4, 9, 15, 34, 48, 53, 58, 61, 71, 113):
        keys = {"levelless": True} if template == 34 else {}
        first, second = (bytearray(message(value, template, **keys)) for value in (1, 2))
        start = first.index(b"\x04\0\0" + template.to_bytes(2)) - 4
        length = int.from_bytes(first[start : start + 4])
        for octet in range(start + 34, start + length, 3):
            changed = second.copy()
            changed[octet] ^= 1
            try:
                fields = opened(tmp_path, first, changed)
                steps = [
                    field.sel(time, number)
                    for field in fields.values()
                    for time in field.times
                    for number in field.members or [None]
                ]
                found = {value_of(s.at_level(k)) for s in steps for k in range(len(s.levels))}
            except ss.FileError as error:
                assert "different values" in str(error)
            else:
                assert 1 in found, (template, octet - start + 1)
                assert 2 in found or fields.unusable, (template, octet - start + 1)


def test_nested_time_ranges(tmp_path):
    def nested(value, inner):
        handle = eccodes.codes_new_from_message(total(value, 0, 48, process=0))
        eccodes.codes_set(handle, "numberOfTimeRanges", 2)
        eccodes.codes_set_array(handle, "typeOfStatisticalProcessing", [0, inner])
        eccodes.codes_set_array(handle, "lengthOfTimeRange", [48, 24])
        return eccodes.codes_get_message(handle)

    fields = opened(tmp_path, nested(9, 2), nested(3, 3))
    endings = {name.partition("_mean_")[2]: value for name, value in values_of(fields).items()}
    assert endings == {"of_24h_maximum": 9, "of_24h_minimum": 3}


@pytest.mark.parametrize(
    ("template", "first", "second"),
    [
        (60, {"YearOfModelVersion": 2019}, {"YearOfModelVersion": 2021}),
        (0, {"generatingProcessIdentifier": 81}, {"generatingProcessIdentifier": 96}),
        (0, {"typeOfGeneratingProcess": 0}, {"typeOfGeneratingProcess": 2}),
        (0, {"subCentre": 0}, {"subCentre": 2}),
        (None, ECMWF | {"marsType": "an"}, ECMWF | {"marsType": "fc"}),
        (None, ECMWF | {"expver": "0001"}, ECMWF | {"expver": "0005"}),
    ],
)
def test_what_changes_along_a_series_parts_it_only_where_values_clash(
    tmp_path, template, first, second
):
    early, late = message(1, template, **first), message(2, template, **second, step=6)
    assert series_of(opened(tmp_path, early, late)["t"]) == [1, 2]
    overlapping = opened(tmp_path, early, message(1, template, **second), late)
    assert {name: series_of(field) for name, field in overlapping.items()} == {"t": [1, 2]}
    clashing = opened(tmp_path, early, message(5, template, **second), late)
    assert [series_of(field) for field in clashing.values()] == [[5, 2], [1]]


def test_editions_tables_and_a_control_join(tmp_path):
    steps = message(1, edition=1), message(2, step=3, tablesVersion=4), message(3, step=6)
    assert series_of(opened(tmp_path, *steps)["t"]) == [1, 2, 3]
    control = member(250, 0, typeOfEnsembleForecast=1, typeOfProcessedData=3)
    assert opened(tmp_path, control, member(251, 1), member(252, 2))["t"].members == (0, 1, 2)


def test_ecmwfs_extensions_to_edition_1(tmp_path):
    def ecmwf(value, kind, **keys):
        return message(value, **(ECMWF | {"marsType": kind} | keys))

    chance = {"localDefinitionNumber": 5, "thresholdIndicator": 2, "upperThreshold": 273}
    fields = opened(
        tmp_path,
        ecmwf(250, "cf"),
        ecmwf(252, "pf", number=1, totalNumber=2),
        ecmwf(251, "em", totalNumber=2),
        ecmwf(1, "es", totalNumber=2),
        ecmwf(2, "ea"),
        ecmwf(80, "fp", **chance),
        *(ecmwf(240 + n, "cm", localDefinitionNumber=2, clusterNumber=n) for n in (1, 2)),
    )
    assert values_of(fields) == {
        "t": 250,
        "t_mean": 251,
        "t_spread": 1,
        "t_analysis_error": 2,
        "t_prob_lt_273": 80,
        "t_cluster_1": 241,
        "t_cluster_2": 242,
    }
    assert [name for name, field in fields.items() if field.members] == ["t"]


def test_nceps_extension_to_edition_1(tmp_path):
    def ncep(value, kind, number, product=1):
        plain = message(value, edition=1, centre=7, table2Version=2, indicatorOfParameter=11)
        assert int.from_bytes(plain[8:11]) == 28
        extension = bytes(12) + bytes([1, kind, number, product, 255])
        head = b"GRIB" + (len(plain) + 17).to_bytes(3) + b"\1" + (45).to_bytes(3)
        return head + plain[11:36] + extension + plain[36:]

    fields = opened(tmp_path, ncep(250, 1, 2), ncep(252, 3, 1), ncep(251, 5, 0), ncep(1, 5, 0, 11))
    assert values_of(fields) == {"t": 250, "t_mean": 251, "t_spread": 1}
    assert fields["t"].members == (0, 1)


@pytest.mark.parametrize(
    ("template", "keys", "difference"),
    [
        *((2, {"derivedForecast": code}, code in (2, 4, 7, 10)) for code in (2, 3, 4, 7, 8, 9, 10)),
        *((0, {"typeOfGeneratingProcess": code}, True) for code in (6, 7, 18, 20)),
        *((8, {"typeOfStatisticalProcessing": code}, code != 5) for code in (4, 5, 6)),
        (5, above(1), False),
        (6, {"percentileValue": 50}, False),
        (7, {}, True),
    ],
)
def test_a_statistic_is_never_taken_for_its_quantity(tmp_path, template, keys, difference):
    numbers = [(0, 0), (1, 0), (1, 1), (2, 2), (2, 3), (2, 8), (2, 9), (3, 4), (3, 5)]
    codes = [{"parameterCategory": category, "parameterNumber": n} for category, n in numbers]
    messages = [message(1, template, **each, **keys) for each in codes]
    pressure = message(50, template, flat=True, parameterCategory=3, parameterNumber=0, **keys)
    fields = opened(tmp_path, *messages, pressure)
    assert len(fields) == 10
    for field in fields.values():
        assert not any(quantities.sureness(field, quantity) for quantity in QUANTITIES), field
        assert field.difference == difference
    assert not fields.derived
    assert value_of(opened(tmp_path, message(250), pressure)["t"]) == 250


def test_two_models_name_their_own_files_and_use_their_own_surface_pressure(tmp_path):
    def model(name, centre, kelvin, ground):
        surface = message(ground, flat=True, centre=centre, shortName="sp")
        return written(tmp_path / name, message(kelvin, centre=centre, level=850), surface)

    files = [model("ifs.grib", 98, 280, 80_000), model("gfs.grib", 7, 285, 100_000)]
    for given in (files, files[::-1]):
        fields = ss.open_fields(given)
        assert fields["t"].origin == given[0].name
        assert np.isnan(value_of(fields["t_ecmf"], 850))
        assert value_of(fields["t_kwbc"], 850) == 285
        assert "gfs.grib" in caption_of(fields["t_kwbc"])
        assert "ifs.grib" not in caption_of(fields["t_kwbc"])


@pytest.mark.parametrize("template", [20, 30, 31, 32, 33, 34])
def test_a_message_with_no_level_beside_a_temperature(tmp_path, template):
    radar = message(30, template, levelless=True, parameterCategory=15, parameterNumber=1)
    fields = opened(tmp_path, radar, message(250))
    assert sorted(values_of(fields).values()) == [30, 250]
    assert all(field.times == fields["t"].times for field in fields.values())


def test_a_parameter_that_only_the_code_table_names(tmp_path):
    cover = message(64, flat=True, centre=85, parameterCategory=6, parameterNumber=1)
    fields = opened(tmp_path, cover)
    assert [(f.name, f.long_name, f.units) for f in fields.values()] == [
        ("total_cloud_cover", "Total cloud cover", "%")
    ]
    assert fields["param0_6_1"] == fields["total_cloud_cover"]


def test_a_summed_rate_is_an_amount(tmp_path):
    (rain,) = opened(tmp_path, total(4, 0, 6, **RAIN | {"parameterNumber": 77})).values()
    assert rain.units.replace("**", "") == "kg m-2"


@pytest.mark.parametrize(
    ("category", "number", "name", "stored", "expected"),
    [
        (3, 57, "ReflectivityAtLowestAltitude", [-999, -99, -3, 60], [np.nan, np.nan, -3, 60]),
        (6, 3, "RadarOnly_QPE_03H", [-3, -1, 0, 2.5], [np.nan, np.nan, 0, 2.5]),
        (12, 1, "FLASH_CREST_MAXSTREAMFLOW", [-9999, 0, 1, 2], [np.nan, 0, 1, 2]),
        (99, 0, "param209_99_0", [-999, -99, 1, 2], [np.nan, np.nan, 1, 2]),
    ],
)
def test_mrms_flags_are_missing(tmp_path, category, number, name, stored, expected):
    codes = {"discipline": 209, "parameterCategory": category, "parameterNumber": number}
    radar = message(np.array(stored), flat=True, centre=161, **codes, second=39)
    field = opened(tmp_path, radar)[name]
    np.testing.assert_allclose(field.sample(np.arange(4), 41), expected, atol=1e-3)
    assert field.times == (np.datetime64("2020-01-02T06:00:39"),)
