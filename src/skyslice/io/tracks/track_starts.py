"""Finds where one track ends and the next begins, in tables whose identifiers do not tell."""

from dataclasses import replace

import numpy as np
import pandas as pd

from skyslice.arrays import Integers
from skyslice.io.tracks.columns import Column
from skyslice.io.tracks.dates import Dates

_AGES, _POINT_TIMES = ("hourinc", "houralong"), ("date2", "trajdt")  # of openair and splitr
_SEASONS_APART = np.timedelta64(90, "D")


def as_from_hysplit(columns: list[Column]) -> list[Column]:
    """Beside an age along the track, a plain date is its start, and height is over the ground."""
    if not any(column.key in _AGES for column in columns):
        return columns
    timed = (replace(c, name="time") if c.key in _POINT_TIMES else c for c in columns)
    return [replace(c, standard_name="height") if c.key == "height" else c for c in timed]


def by_age(columns: list[Column]) -> Integers | None:
    """Number the tracks of a table that counts the hours along each."""
    ages = next((c.values for c in columns if c.key in _AGES and c.numeric), None)
    if ages is None or len(ages) < 2:
        return None
    steps = np.diff(ages)
    sense = np.sign(np.nansum(np.sign(steps)))
    return np.append(0, np.cumsum(sense * steps <= 0))


def by_season(owners: Integers, labels: list[str], time: Dates) -> tuple[Integers, list[str]]:
    """Storms' names come round again in later years."""
    steps = pd.Series(time).groupby(owners).diff().abs()
    if not steps.median() <= np.timedelta64(1, "D"):
        return owners, labels
    seasons = (steps > _SEASONS_APART).groupby(owners).cumsum().to_numpy(np.int64)
    storms, pairs = pd.factorize(seasons * len(labels) + owners)
    return storms, [labels[pair % len(labels)] for pair in pairs]
