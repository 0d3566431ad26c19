"""Tells which of a NetCDF variable's values are missing, by CF's sections 2.5.1 and 8.1.

xarray unpacks values and masks most declared fills. It leaves fills that are declared in another
type, netCDF's default fills, and the valid range.

Files often state that range a little too narrowly, and some state it in the wrong units. So a
value just outside it is kept, unless it looks like a flag; and a range that the variable's own
values refute is read the other way, packed or unpacked, or else marks flags alone.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from skyslice.base.arrays import Floats

LIMITS_IN_DOUBT = "skyslice_limits_in_doubt"  # in an encoding: the units may have been changed

_UNWRITTEN = 9e36  # just below netCDF's default fill for floats
_INTEGER_DEFAULTS = {
    **{"i2": -(2**15) + 1, "i4": -(2**31) + 1, "i8": -(2**63) + 2},
    **{"u2": 2**16 - 1, "u4": 2**32 - 1, "u8": 2**64 - 2},
}
_FLOAT32_STEP = 2.0**-23  # relative
_MARGIN = 0.05  # of a range's width
_MOST_FLAGS = 8  # more distinct values than this are data
_SAMPLE_VALUES = 2**22
_NINES = [
    (10**digits - 1) / 10**point for digits in range(1, 10) for point in range(min(digits, 4))
]
_USUAL_FLAGS = np.array([-1, *_NINES, *np.negative(_NINES)], dtype=np.float32)


class _Range(NamedTuple):
    low: float
    high: float

    def excludes(self, values: Floats) -> NDArray[np.bool_]:
        return (values < np.float64(self.low)) | (values > np.float64(self.high))

    def widened(self, share: float) -> "_Range":
        """An end that stands alone moves by a share of itself, or of 1 if it is 0."""
        width = self.high - self.low
        if math.isinf(width):
            width = min(abs(self.low), abs(self.high)) or 1
        return _Range(self.low - share * width, self.high + share * width)


class MissingData:
    """The rule for one variable, as xarray has decoded it.

    `customary` are fill values that need no declaring, and so is all from ±`too_large` on.
    """

    def __init__(
        self, variable: xr.Variable, customary: Sequence[float] = (), too_large: float = _UNWRITTEN
    ) -> None:
        self._customary, self._too_large = customary, too_large * (1 - _FLOAT32_STEP)
        self._variable, self._given = variable, variable.encoding | variable.attrs
        self._scale = float(np.append(numbers_of(variable.encoding.get("scale_factor")), 1)[0])
        self._offset = float(np.append(numbers_of(variable.encoding.get("add_offset")), 0)[0])
        self._packed = (self._scale, self._offset) != (1, 0)
        self._in_file = np.dtype(variable.encoding.get("dtype", variable.dtype))
        self._stored = self._in_file
        kind = {"true": "u", "false": "i"}.get(str(variable.encoding.get("_Unsigned")).lower())
        if kind and self._in_file.kind in "iu":
            self._stored = np.dtype(f"{kind}{self._in_file.itemsize}")

    def masked(self, values: NDArray[np.number]) -> Floats:
        """Take some of the variable's values, and return floats with NaN for the missing ones.

        They are not changed in place. A sample of the variable may be read.
        """
        values = self._without_fills(values)
        if not self._readings or not values.size:
            return values
        extremes = np.array([np.fmin.reduce(values, None), np.fmax.reduce(values, None)])
        if not any(each.excludes(extremes).any() for each in self._readings):
            return values
        limits, holds = self._settled
        outside = np.array(limits.excludes(values))
        suspects = values[outside]
        invalid = self._are_flags(suspects)
        if holds:
            invalid |= limits.widened(_MARGIN).excludes(suspects)
        else:  # with no range to go by, −1 and 99 may well be data
            invalid &= np.abs(suspects) >= 999
        outside[outside.copy()] = invalid
        return np.where(outside, np.nan, values)

    def _without_fills(self, stored: NDArray[np.number]) -> Floats:
        values = stored.astype(np.result_type(stored, np.float32), copy=False)
        if not values.size:
            return values
        least, most = float(np.fmin.reduce(values, None)), float(np.fmax.reduce(values, None))
        if max(-least, most) >= self._too_large:
            values = np.where(np.abs(values) >= self._too_large, np.nan, values)
        for fill in self._fills:
            if fill.low <= most and fill.high >= least:
                values = np.where(fill.excludes(values), values, np.nan)
        return values

    @cached_property
    def _fills(self) -> list[_Range]:
        """Each fill value as it is decoded, as wide as rounding may have made it."""
        whole, found = self._stored.kind in "iu", []
        for fill in (*self._declared_fills(), *self._default_fill()):
            decoded = fill * self._scale + self._offset
            if whole:
                reach = abs(self._scale) / 2 if self._packed else 0
            elif self._packed:
                reach = (abs(fill * self._scale) + abs(self._offset)) * _FLOAT32_STEP
            else:
                reach = 0
            if self._scale and math.isfinite(decoded):
                found.append(_Range(decoded - reach, decoded + reach))
        for fill in self._customary:
            reach = abs(fill) * _FLOAT32_STEP / 2
            found.append(_Range(fill - reach, fill + reach))
        return found

    def _declared_fills(self) -> Iterator[float]:
        for name in ("_FillValue", "missing_value"):
            for fill in self._as_stored(numbers_of(self._given.get(name))):
                yield fill
                if self._stored.kind == "f" and abs(fill) < _UNWRITTEN:  # in the other width
                    yield float(np.float32(fill))
                    yield float(str(np.float32(fill)))

    def _default_fill(self) -> list[float]:
        """A scale that is no round number was fitted to the data, which reach the type's ends."""
        is_round = math.isclose(float(f"{self._scale:.3g}"), self._scale, rel_tol=1e-6)
        declared = any(name in self._given for name in ("_FillValue", "missing_value"))
        fill = _INTEGER_DEFAULTS.get(self._in_file.str[1:])
        if self._stored != self._in_file or (declared and self._stored.itemsize == 2):
            return []
        return [fill] if fill and is_round else []

    def _as_stored(self, numbers: Floats) -> list[float]:
        """With `_Unsigned`, an attribute has the same bits as the values."""
        if self._stored != self._in_file:
            turn, lowest = 2.0 ** (8 * self._stored.itemsize), np.iinfo(self._stored).min
            with np.errstate(invalid="ignore"):
                wrapped = (numbers - lowest) % turn + lowest
            numbers = np.where(np.abs(numbers) < turn, wrapped, numbers)
        return [float(number) for number in numbers]

    @cached_property
    def _readings(self) -> list[_Range]:
        """The valid range in decoded units. Packed values have two, the likelier first."""
        attributes = self._variable.attrs
        ends = [attributes.get("valid_min"), attributes.get("valid_max")]
        low, high = (
            np.append(numbers_of(ends[0]), -np.inf)[0],
            np.append(numbers_of(ends[1]), np.inf)[0],
        )
        if len(both := numbers_of(attributes.get("valid_range"))) == 2:
            ends, (low, high) = [attributes["valid_range"]], both
        kinds = {np.asarray(end).dtype.kind for end in ends if end is not None}
        if kinds <= set("iu"):
            low, high = self._as_stored(np.array([low, high]))
        if not low < high or (math.isinf(low) and math.isinf(high)) or not self._scale:
            return []
        stated = _Range(float(low), float(high))
        unpacked = _Range(*sorted(end * self._scale + self._offset for end in stated))
        if not self._packed:
            readings = [stated]
        elif kinds == {"f"} and self._stored.kind != "f":
            readings = [stated, unpacked]
        else:  # as CF has it
            readings = [unpacked, stated]
        return [each.widened(8 * _FLOAT32_STEP) for each in readings]

    @cached_property
    def _settled(self) -> tuple[_Range, bool]:
        """The reading of the valid range that fits a sample, and whether any does."""
        sample = self._sample()
        sample = sample[~np.isnan(sample)]
        sample = sample[~(self._readings[0].excludes(sample) & self._are_flags(sample))]
        outside = [each.widened(_MARGIN).excludes(sample) for each in self._readings]
        chosen = 0
        if len(outside) == 2:
            rescued = sample[outside[0] & ~outside[1]]
            if 2 * len(rescued) > len(sample) or _are_many(rescued):
                chosen = 1
        rejected = sample[outside[chosen]]
        refuted = 2 * len(rejected) > len(sample) and _are_many(rejected)
        return self._readings[chosen], not (refuted or LIMITS_IN_DOUBT in self._given)

    def _sample(self) -> Floats:
        """Read the same block whichever values are asked for, so that all get one answer."""
        room = _SAMPLE_VALUES
        spans: list[slice] = []
        for size in reversed(self._variable.shape):
            count = min(size, max(room, 1))
            spans.insert(0, slice((size - count) // 2, (size + count) // 2))
            room //= max(count, 1)
        return self._without_fills(self._variable[tuple(spans)].values).ravel()

    def _are_flags(self, values: Floats) -> NDArray[np.bool_]:
        """Flags are −1, a row of nines, a listed value, or at an end of the stored type."""
        stored = (values.astype(np.float64) - self._offset) / self._scale
        found = np.isin(values.astype(np.float32), _USUAL_FLAGS)
        if self._stored.kind not in "iu":
            return found | np.isin(stored, numbers_of(self._given.get("flag_values")))
        stored, ends = np.round(stored), np.iinfo(self._stored)
        listed = self._as_stored(numbers_of(self._given.get("flag_values")))
        found |= np.isin(stored, listed) | (stored > ends.max - _MOST_FLAGS)
        return found | (stored < min(ends.min + _MOST_FLAGS, 0))


def numbers_of(attribute: object) -> Floats:
    """Return an attribute's numbers, which some writers put in text, or none."""
    if isinstance(attribute, bytes):
        attribute = attribute.decode(errors="replace")
    if isinstance(attribute, str):
        attribute = [word.rstrip("fFsS") for word in attribute.replace(",", " ").split()]
    with suppress(TypeError, ValueError):
        return np.array([] if attribute is None else attribute, dtype=np.float64).ravel()
    return np.empty(0)


def _are_many(values: Floats) -> bool:
    return len(np.unique(values)) > _MOST_FLAGS
