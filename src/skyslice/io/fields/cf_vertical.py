"""Works out the pressures of an xarray variable's levels from its metadata."""

import re
from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from skyslice.arrays import Floats
from skyslice.fields.vertical import Levels
from skyslice.io.fields.assembly import Unusable
from skyslice.io.fields.cf_axes import attribute

_PASCALS_PER_UNIT = {
    **dict.fromkeys(["pa", "pascal"], 1.0),
    **dict.fromkeys(["hpa", "hectopascal", "mb", "mbar", "millibar"], 100.0),
    "kpa": 1e3,
    "bar": 1e5,
}
_STANDARD_LEVELS = [1, 2, 3, 5, 7, 10, 20, 30, 70, *range(50, 1001, 25)]  # hPa
_CAM_TERMS = {"a": "A_var", "b": "B_var", "p0": "P0_var", "ps": "PS_var"}
_CAM_REFERENCE_PRESSURE = 100_000.0


class Vertical(NamedTuple):
    """Levels in the file's order, along `dims`: one dimension, or none for a single level."""

    levels: Levels
    dims: tuple[Any, ...]
    hybrid: bool


def formula_terms(coordinate: xr.DataArray) -> dict[str, str]:
    """Return the variable that stands for each term of a coordinate's formula."""
    terms = dict(re.findall(r"(\w+):\s*(\S+)", attribute(coordinate, "formula_terms")))
    return terms or {
        term: attribute(coordinate, key)
        for term, key in _CAM_TERMS.items()
        if key in coordinate.attrs
    }


def vertical_of(variable: xr.DataArray, dataset: xr.Dataset, taken: set[Any]) -> Vertical:
    """Find the vertical coordinate among those that lie along none of the `taken` dimensions."""
    free = [c for c in variable.coords.values() if c.ndim <= 1 and not taken & set(c.dims)]
    for coordinate in sorted(free, key=lambda c: (-c.ndim, c.name not in variable.dims)):
        if coordinate.dtype.kind not in "iuf":
            continue
        if levels := _hybrid(coordinate, variable, dataset):
            return Vertical(levels, coordinate.dims, hybrid=True)
        if levels := _isobaric(coordinate):
            return Vertical(levels, coordinate.dims, hybrid=False)
    for dim in variable.dims:
        if dim not in taken and variable.sizes[dim] > 1:
            raise Unusable(
                f"the pressures along its axis {dim!r} are unknown; that axis needs pressure "
                "units, or formula_terms that name hybrid coefficients"
            )
    raise Unusable("it lies on neither pressure nor hybrid levels")


def _values(variable: xr.DataArray) -> Floats:
    """Read float32 by its shortest decimal, so that 0.1 hPa is 0.1 and not 0.10000000149."""
    stored = np.atleast_1d(variable.values)
    return (stored.astype(str) if stored.dtype == np.float32 else stored).astype(np.float64)


def _pascals_per_unit(variable: xr.DataArray) -> float | None:
    return _PASCALS_PER_UNIT.get(attribute(variable, "units").lower().removesuffix("s"))


def _isobaric(coordinate: xr.DataArray) -> Levels | None:
    described = attribute(coordinate, "standard_name") + attribute(coordinate, "long_name")
    if re.search("hybrid|sigma|reference", described) or str(coordinate.name).lower() == "p0":
        return None  # climate models give hybrid levels a nominal pressure
    values, factor = _values(coordinate), _pascals_per_unit(coordinate)
    # Without units, only the standard levels are safe to tell from level numbers.
    unitless = not attribute(coordinate, "units") and re.search("lev|pres", str(coordinate.name))
    if unitless and np.isin(values, _STANDARD_LEVELS).all() and values.max(initial=0) >= 200:
        factor = 100.0
    return Levels.isobaric(values * factor) if factor else None


def _hybrid(coordinate: xr.DataArray, variable: xr.DataArray, dataset: xr.Dataset) -> Levels | None:
    labels, terms = _values(coordinate), formula_terms(coordinate)
    if "GRIB_pv" in variable.attrs and coordinate.name == "hybrid":
        from skyslice.io.fields.grib import full_levels

        return full_levels(np.asarray(variable.attrs["GRIB_pv"]), labels.astype(int))
    if not terms.keys() >= {"b", "ps"}:
        return None

    def coefficient(term: str) -> Floats:
        if terms.get(term) not in dataset.variables:
            raise Unusable(f"its hybrid coefficient {terms.get(term, term)!r} is not in the file")
        stored = dataset[terms[term]]
        values = _values(stored) * (_pascals_per_unit(stored) or 1.0)
        if stored.dims == coordinate.dims or (term == "p0" and stored.size == 1):
            return values
        if stored.ndim == 1 and np.isin(labels, np.arange(1, stored.size + 1)).all():
            return values[labels.astype(int) - 1]  # CDO lists all levels, on an axis of their own
        raise Unusable(f"its hybrid coefficient {terms[term]!r} does not match its levels")

    if "ap" in terms:
        return Levels(coefficient("ap"), coefficient("b"), labels)
    a = coefficient("a")
    if not _pascals_per_unit(dataset[terms["a"]]):
        has_reference = terms.get("p0") in dataset.variables
        a = a * (coefficient("p0") if has_reference else _CAM_REFERENCE_PRESSURE)
    return Levels(a, coefficient("b"), labels)
