"""Synthetic GRIB messages of the kinds that tell one product from another."""

import sys
from unittest import mock

import numpy as np
import pytest
from synthetic_data import grib_message

import skyslice as ss
from skyslice import cli

RAIN = {"centre": 7, "parameterCategory": 1, "parameterNumber": 8}


def message(value, template=None, edition=2, flat=False, **keys):
    """A constant field, temperature at 500 hPa unless `keys` say otherwise.

    It has no local section, unless `keys` give one.
    """
    first = {} if "localDefinitionNumber" in keys else {"deleteLocalDefinition": 1}
    first |= {} if template is None else {"productDefinitionTemplateNumber": template}
    first |= {"typeOfLevel": "surface"} if flat else {"level": 500}
    if "typeOfLevel" in keys or "typeOfFirstFixedSurface" in keys or keys.pop("levelless", False):
        first.pop("level", None)
    values = value + np.zeros((3, 4))
    return grib_message(values, f"regular_ll_pl_grib{edition}", **(first | keys))


def total(value, start, end, unit=1, template=8, process=1, **keys):
    """Rain from `start` to `end`, in hours or, with unit 0, in minutes."""
    finish = (np.datetime64("2020-01-02T06") + np.timedelta64(end, "hm"[not unit])).astype("M8[s]")
    finish = finish.item()
    span = {
        "typeOfStatisticalProcessing": process,
        "indicatorOfUnitOfTimeRange": unit,
        "forecastTime": start,
        "indicatorOfUnitForTimeRange": unit,
        "lengthOfTimeRange": end - start,
    }
    for part in ("year", "month", "day", "hour", "minute", "second"):
        span[f"{part}OfEndOfOverallTimeInterval"] = getattr(finish, part)
    return message(value, template, flat=True, **(RAIN | span | keys))


def member(value, number, **keys):
    ensemble = {"typeOfEnsembleForecast": 3, "numberOfForecastsInEnsemble": 3}
    return message(value, 1, **(ensemble | {"perturbationNumber": number} | keys))


def above(threshold, factor=0):
    return {
        "forecastProbabilityNumber": 255,
        "probabilityType": 1,
        "scaleFactorOfUpperLimit": factor,
        "scaledValueOfUpperLimit": threshold,
    }


def written(path, *messages):
    path.write_bytes(b"".join(messages))
    return path


def opened(folder, *messages):
    return ss.open_fields(written(folder / "data", *messages))


def value_of(field, pressure=500):
    return round(float(field.sample(1, 41, pressure)), 3)


def values_of(fields):
    """Each field's value at its first time and member."""
    return {name: value_of(field) for name, field in fields.items()}


def series_of(field):
    return [value_of(field.sel(time=time)) for time in field.times]


def caption_of(field, time=None):
    """The whole caption of a map of the field, as one text."""
    from internals import caption_of

    scene = ss.Scene(time=time)
    scene.add(ss.HorizontalSection(500, field))
    caption = caption_of(scene)
    return "\n".join([caption.title, *caption.lines])


def info_of(capsys, *paths):
    """What `skyslice info` prints, on one line."""
    arguments = ["skyslice", "info", *map(str, paths)]
    with mock.patch.object(sys, "argv", arguments), pytest.raises(SystemExit):
        cli.main()
    return " ".join(capsys.readouterr().out.split())
