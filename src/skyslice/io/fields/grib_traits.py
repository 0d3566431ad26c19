"""What tells GRIB messages of one parameter apart, besides their time, level and member.

Every key counts. One of the product definition template defines the product, unless it is known to
change along a series; one of section 1 or of a centre's extension is incidental, unless it is known
to define. So a template that nobody here has met still keeps its products apart.
"""

import re
from collections.abc import Iterator
from functools import cache

from skyslice.io.fields import grib_statistics
from skyslice.io.fields.grib_keys import Keys, Value, unscaled
from skyslice.io.fields.grib_messages import Message
from skyslice.io.fields.pieces import Trait, Weight

_SAID_ELSEWHERE = {  # by the level, the period, a statistic, or a trait with words of its own
    *grib_statistics.KEYS,
    "typeOfFirstFixedSurface",
    "typeOfSecondFixedSurface",
    "indicatorOfTypeOfLevel",
    "indicatorOfUnitForForecastTime",
    "unitOfTimeRange",
    "timeRangeIndicator",
    "numberOfTimeRanges",
    "typeOfStatisticalProcessing",
    "indicatorOfUnitForTimeRange",
    "lengthOfTimeRange",
    "typeOfGeneratingProcess",
    "typeOfEnsembleForecast",
    "typeOfProcessedData",
    "marsType",
    "centre",
    "constituentType",
    "statisticalProcess",
    "clusterIdentifier",
    "clusterNumber",
}
_EDITORIAL = re.compile(  # how the same product may be written down, which tells nothing apart
    r"(localT|t)ablesVersion|productDefinitionTemplateNumber|(grib2LocalSection|localDefinition)"
    r"Number|forecastProbabilityNumber|totalNumberOfForecastProbabilities"
)
_ALONG_A_SERIES = re.compile(
    r"parameter(Category|Number)|.*ProcessIdentifier|backgroundProcess|.*[tT]imeIncrement.*"
    r"|(total)?[nN]umberOf.*|.*OfModelVersion|.*UsedInLocalTime|.*OfStartOf.*Period|sampleSize.*"
    r"|wallClock.*|uuid.*|nlev|N[HL]|ensembleForecastNumbers"
    r"|.*(StandardDeviation|DistanceFromEnsembleMean)"  # of a cluster
    r"|operatingMode|reflectivityCalibrationConstant|(qualityControl|clutterFilter)Indicator"
)
_DEFINING_ELSEWHERE = re.compile(
    r"(direction|frequency|channel|tube|iteration|diagnostic)Number|band|efiOrder|number"
    r"|(satellite|instrument)Identifier|forecastOrSingularVectorNumber|modelErrorType"
    r"|probProductDefinition|(lower|upper)Limit|localElementNumber"
)
_NOUNS = {  # for keys whose own names would make long labels
    "generatingProcessIdentifier": "process",
    "experimentVersionNumber": "expver",
    "tileIndex": "tile",
    "attributeOfTile": "attribute",
    "modeNumber": "mode",
    "waveDirectionNumber": "direction",
    "directionNumber": "direction",
    "waveFrequencyNumber": "frequency",
    "frequencyNumber": "frequency",
    "channelNumber": "channel",
    "satelliteNumber": "satellite",
    "systemNumber": "system",
    "marsStream": "stream",
    "marsClass": "class",
    "siteId": "site",
}
_INTERVALS = (  # a noun, its type's key, its limits, and their unit with its size
    ("size", "typeOfSizeInterval", "FirstSize", "SecondSize", "µm", 1e-6),
    ("wavelength", "typeOfWavelengthInterval", "FirstWavelength", "SecondWavelength", "nm", 1e-9),
    ("period", "typeOfWavePeriodInterval", "LowerWavePeriodLimit", "UpperWavePeriodLimit", "s", 1),
)
_BOUNDS = {  # code table 4.91
    **dict.fromkeys((0, 5), "below {0}"),
    **dict.fromkeys((4, 9), "below {1}"),
    **dict.fromkeys((3, 8), "above {0}"),
    **dict.fromkeys((1, 6), "above {1}"),
    **dict.fromkeys((2, 7, 10), "{0} to {1}"),
    11: "{0}",
}
_PROCESSES = {  # code table 4.10
    0: "mean",
    1: "sum",
    2: "maximum",
    3: "minimum",
    11: "sum",
    13: "median",
    100: "severest",
    101: "mode",
}
_NO_PROCESS = 255
_EDITION_1_PROCESSES = {
    **dict.fromkeys((3, 6, 7, 51, 113, 115, 117, 123, 128, 130), "mean"),
    **dict.fromkeys((4, 114, 116, 124), "sum"),
    **dict.fromkeys((2, 5, 129, 131, 132), ""),
}
_EDITION_1_INSTANTS = (0, 1, 10, 11, 13, 14)
_INVARIANT = 196  # in the local table of generating processes of the centres that follow
_ICON_CENTRES = (78, 215)  # DWD and MeteoSwiss
_SOURCES = {  # code table 4.3, where the result is the quantity itself
    0: "analysis",
    1: "initialisation",
    2: "forecast",
    4: "ensemble forecast",
    5: "probability forecast",
    12: "post-processed analysis",
    13: "post-processed forecast",
    14: "nowcast",
    15: "hindcast",
    19: "first guess",
    22: "blended forecast",
}
_OTHER_SOURCES = {
    3: "bias-corrected",
    8: "observed",
    9: "climatological",
    10: "probability-weighted",
    11: "bias-corrected",
    16: "retrieved",
    17: "regressed",
}
_PROCESSED = {0: "analysis", 1: "forecast", 3: "control", 4: "perturbed"}  # code table 1.4
_MARS_SOURCES = {1: "first guess", 2: "analysis", 9: "forecast", 10: "control", 11: "perturbed"}
_OTHER_MARS_SOURCES = {
    20: "climatological",
    31: "bias-corrected",
    80: "time mean",
    81: "time maximum",
    82: "time minimum",
    86: "hindcast mean",
    98: "ensemble median",
}
_MEMBER_KINDS = {  # code table 4.6
    0: "control",
    1: "low-resolution control",
    2: "negatively perturbed",
    3: "perturbed",
    5: "unperturbed",
}
_ECMWF_CONTROL, _WMO_CONTROL = 10, 3
_MISSING_CENTRES = (255, 65_535)


def traits_of(message: Message, keys: Keys) -> tuple[Trait, ...]:
    """Return a message's traits, those first that best say why two of them differ."""
    described = [*_described(message, keys), *_over_time(keys), *_provenance(message, keys)]
    return (*described, *_others(keys))


def process_of(keys: Keys) -> str | None:
    """Name what was done over a message's period. None if it has none, and empty if unknown."""
    if keys.edition == 1:
        indicator = keys.code("timeRangeIndicator") or 0
        return None if indicator in _EDITION_1_INSTANTS else _EDITION_1_PROCESSES.get(indicator, "")
    codes = keys.codes("typeOfStatisticalProcessing")
    names = [_PROCESSES.get(code, "") for code in codes]
    return " of each ".join(filter(None, names)) if codes else None


def member_of(keys: Keys, number: int | None) -> tuple[int, ...]:
    """Return a message's member as a tuple, which is empty if it is no member of an ensemble."""
    if grib_statistics.is_of_all_members(keys):
        return ()
    if grib_statistics.is_ncep_ensemble(keys):
        return (0 if keys.code("type") == 1 else keys.code("identificationNumber") or 0,)
    size = keys.code("numberOfForecastsInEnsemble") or keys.code("ensembleSize")
    return (number,) if number is not None and (number or size) else ()


def ensemble_trait(keys: Keys, members: tuple[int, ...]) -> Trait:
    """Say whether a message is of an ensemble, so that a run beside one is not its member 0."""
    is_control = keys.code("marsType") == _ECMWF_CONTROL
    is_control |= keys.code("typeOfProcessedData") == _WMO_CONTROL
    if members or is_control or "typeOfEnsembleForecast" in keys.template:
        return Trait("ensemble", "ensemble", Weight.SOURCE, rank=-1)
    return Trait("ensemble", "deterministic", Weight.SOURCE)


def _defining(key: str, words: str, label: str = "") -> Trait:
    return Trait(key, words, Weight.DEFINING, label, is_told=True)


def _described(message: Message, keys: Keys) -> Iterator[Trait]:
    """Yield the traits that belong in a field's long name."""
    if (constituent := keys.code("constituentType")) is not None:
        name = str(message.get("constituentTypeName") or "")
        is_named = re.search("[a-z]", name) and not re.match("Reserved|Missing|unknown", name)
        yield _defining("constituent", name if is_named else f"constituent {constituent}")
    for noun, kind, first, second, units, size in _INTERVALS:
        if kind in keys.template:
            limits = [_scaled(keys, name) for name in (first, second)]
            texts = [f"{limit[0] / size:.7g}" if limit else "none" for limit in limits]
            if bounds := _BOUNDS.get(keys.code(kind) or 0):
                yield _defining(noun, f"{noun} {bounds.format(*texts)} {units}")
            elif any(limit and limit[0] for limit in limits):
                yield _defining(noun, f"{noun} {texts[0]} or {texts[1]} {units}")
    if bands := [number for number in _scaled(keys, "CentralWaveNumber") if number]:
        yield _defining("bands", " and ".join(f"{1e6 / number:.6g} µm" for number in bands))
    cluster = keys.get("clusterIdentifier") or keys.get("clusterNumber")
    if grib_statistics.is_ncep_ensemble(keys) and keys.code("type") == grib_statistics.NCEP_CLUSTER:
        cluster = keys.get("identificationNumber")
    if cluster is not None or "clusterIdentifier" in keys.template:
        yield _defining("cluster", f"cluster {cluster or 0}")
    elif grib_statistics.is_ensemble_mean(keys) and not grib_statistics.statistics_of(keys, ""):
        is_weighted = keys.code("derivedForecast") == 1 or keys.code("productIdentifier") == 2
        label = "weighted_mean" if is_weighted else "mean"
        yield _defining("mean", "weighted ensemble mean" if is_weighted else "ensemble mean", label)
    in_space = keys.code("statisticalProcess")
    if in_space is not None and in_space not in (*grib_statistics.OVER_TIME, _NO_PROCESS):
        yield _defining("area", f"area {_PROCESSES.get(in_space, f'process {in_space}')}")


def _over_time(keys: Keys) -> Iterator[Trait]:
    """What is summed has no value at an instant, so sums join a step 0 that is coded as one."""
    process = process_of(keys)
    codes = keys.codes("typeOfStatisticalProcessing") or keys.codes("timeRangeIndicator")
    if len(codes) > 1:  # nested ranges, such as the mean of each day's maximum
        ranges = keys.codes("lengthOfTimeRange"), keys.codes("indicatorOfUnitForTimeRange")
        inner = zip(codes[1:], ranges[0][1:], ranges[1][1:], strict=False)
        units = {0: "min", 1: "h", 2: "d", 3: "month", 13: "s"}
        words = [
            f"{length}{units.get(unit, f'×{unit}')} {_PROCESSES.get(code, code)}"
            for code, length, unit in inner
        ]
        outer = _PROCESSES.get(codes[0], f"process {codes[0]}")
        yield _defining("process", " of ".join([outer, *words]))
    elif process == "sum":
        yield Trait("process", "", Weight.INCIDENTAL, "sum")
    elif process:
        label = "avg" if process == "mean" else process.removesuffix("imum")
        yield Trait("process", "", Weight.DEFINING, label)
    elif process is not None and not grib_statistics.statistics_of(keys, ""):
        is_vague = codes in ((2,), (_NO_PROCESS,))  # 2 is edition 1's "valid between"
        weight = Weight.INCIDENTAL if is_vague else Weight.DEFINING
        yield Trait("process", "", weight, "period" if is_vague else f"process{codes[0]}")


def _provenance(message: Message, keys: Keys) -> Iterator[Trait]:
    if keys.code("centre") not in _MISSING_CENTRES:
        centre = str(message["centre"])
        yield Trait("centre", f"centre {centre}" if centre.isdigit() else centre, Weight.SOURCE)
    if (kind := keys.code("typeOfEnsembleForecast")) is not None:
        words = _MEMBER_KINDS.get(kind, f"members of type {kind}")
        yield Trait("member kind", words, Weight.INCIDENTAL)
    for key, alike, unlike in (
        ("typeOfGeneratingProcess", _SOURCES, _OTHER_SOURCES),
        ("marsType", _MARS_SOURCES, _OTHER_MARS_SOURCES),
        ("typeOfProcessedData", _PROCESSED, {}),
    ):
        code = keys.code(key)
        is_local = key == "typeOfGeneratingProcess" and 192 <= (code or 0) < 255
        if is_local and code == _INVARIANT and keys.code("centre") in _ICON_CENTRES:
            yield Trait(key, "invariant data", Weight.INCIDENTAL)
        elif code in unlike or is_local:
            words = unlike.get(code or 0, f"process type {code}")
            yield Trait("kind", words, Weight.DEFINING, is_told=words != "observed")
        elif code is not None:
            yield Trait(key, alike.get(code, f"type {code}"), Weight.INCIDENTAL)


def _others(keys: Keys) -> Iterator[Trait]:
    worded = {name for interval in _INTERVALS for name in interval[1:4]} | {"CentralWaveNumber"}
    if "probabilityType" in keys.template:
        worded |= {"LowerLimit", "UpperLimit"}
    for key, value in (keys.template | keys.others).items():
        stem = key.removeprefix("scaledValueOf")
        if stem in worded or key in _SAID_ELSEWHERE:
            continue
        if key.startswith("scaleFactorOf") and f"scaledValueOf{key[13:]}" in keys.template:
            continue
        if meaning := _meaning_of(key, key in keys.template):
            noun, weight = meaning
            numbers = _scaled(keys, stem) if stem != key else None
            shown = _text(value) if numbers is None else "-".join(f"{x:.10g}" for x in numbers)
            yield Trait(key, f"{noun} {shown or 'none'}", weight)


@cache
def _meaning_of(key: str, is_of_template: bool) -> tuple[str, Weight] | None:
    """Return a key in words, and its weight. None if it tells nothing apart."""
    if _EDITORIAL.fullmatch(key):
        return None
    if is_of_template:
        is_defining = not _ALONG_A_SERIES.fullmatch(key)
    else:
        is_defining = bool(_DEFINING_ELSEWHERE.fullmatch(key))
    spelt = re.sub("(?<=[a-z])(?=[A-Z])", " ", key.removeprefix("scaledValueOf")).lower()
    return _NOUNS.get(key, spelt), Weight.DEFINING if is_defining else Weight.INCIDENTAL


def _scaled(keys: Keys, name: str) -> list[float]:
    values, factors = keys.codes(f"scaledValueOf{name}"), keys.codes(f"scaleFactorOf{name}")
    pairs = zip(values, factors or (0,) * len(values), strict=False)
    return [unscaled(value, factor) for value, factor in pairs if abs(factor) < 127]


def _text(value: Value) -> str:
    if value is None:
        return ""
    return "-".join(map(str, value)) if isinstance(value, tuple) else str(value)
