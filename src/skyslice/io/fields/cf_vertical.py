"""Works out the pressures of an xarray variable's levels from its metadata."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr

from skyslice.arrays import Floats
from skyslice.fields import l137
from skyslice.io.fields.cf_axes import attribute
from skyslice.io.fields.pieces import Unusable, Vertical
from skyslice.units import pascals_in

_STANDARD_LEVELS = [1, 2, 3, 5, 7, 10, 20, 30, 70, *range(50, 1001, 25)]  # hPa
_CAM_TERMS = {"a": "A_var", "b": "B_var", "p0": "P0_var", "ps": "PS_var"}
_CAM_REFERENCE_PRESSURE = 100_000.0
_MOST_OLDER_LEVELS = 91  # of ECMWF's before L137


def formula_terms(coordinate: xr.DataArray | xr.Variable) -> dict[str, str]:
    """Return the variable that stands for each term of a coordinate's formula."""
    terms = dict(re.findall(r"(\w+):\s*(\S+)", attribute(coordinate, "formula_terms")))
    given = {term: attribute(coordinate, key) for term, key in _CAM_TERMS.items()}
    return terms or {term: name for term, name in given.items() if name}


def vertical_of(
    variable: xr.DataArray, dataset: xr.Dataset, free: dict[Any, int]
) -> tuple[Vertical, tuple[Any, ...]]:
    """Return the levels, and their dimension if they have one among the `free` ones and sizes."""
    long = [dim for dim, size in free.items() if size > 1]
    if len(long) > 1:
        raise Unusable(f"only one of its axes {long[0]!r} and {long[1]!r} can be the vertical one")
    own = attribute(variable, "coordinates").split()
    coordinates = [
        c
        for c in variable.coords.values()
        if c.dtype.kind in "iuf"
        and (c.dims == tuple(long) if long else c.size == 1 and set(c.dims) <= set(free))
        and (c.ndim or c.name in own or not own)
    ]
    if long and not coordinates:  # WRF's tools list their pressure levels in a plain variable
        listed = (dataset[name] for name in ("pressure", "LEV") if name in dataset)
        coordinates = [c for c in listed if c.dims == tuple(long) and c.dtype.kind in "iuf"]
    for coordinate in sorted(coordinates, key=lambda c: (-c.ndim, c.name not in variable.dims)):
        for kind in (_hybrid, _gfdl, _sigma, _ecmwf, _isobaric):
            if vertical := kind(coordinate, variable, dataset):
                named = formula_terms(coordinate).get("ps", "")
                return replace(vertical, surface_pressure=named), coordinate.dims
    numbered = [c for c in coordinates if _is_model_level(c)]
    if not (long or numbered):
        return Vertical("flat", "surface", surface=_height_in_words(coordinates)), ()
    # The Unified Model numbers two sets of levels alike, and tells them apart by their heights.
    heights = [c for c in coordinates if "hybrid_height" in attribute(c, "standard_name")]
    heights.sort(key=lambda c: c.name not in own)
    named_like = [c for c in coordinates if c.name in long]
    coordinate = next(iter(heights + numbered + named_like), None)
    labels = np.arange(1.0, free[long[0]] + 1) if coordinate is None else _values(coordinate)
    family = str(long[0] if long else numbered[0].name)
    vertical = Vertical("numbered", family, labels, model_levels=bool(numbered and not heights))
    return vertical, tuple(long)


def _values(variable: xr.DataArray) -> Floats:
    """Read float32 by its shortest decimal, so that 0.1 hPa is 0.1 and not 0.10000000149."""
    stored = np.atleast_1d(variable.values)
    return (stored.astype(str) if stored.dtype == np.float32 else stored).astype(np.float64)


def _described(coordinate: xr.DataArray) -> str:
    words = (attribute(coordinate, key) for key in ("standard_name", "long_name", "units"))
    return " ".join([str(coordinate.name), *words]).lower()


def _is_model_level(coordinate: xr.DataArray) -> bool:
    named = re.search("hybrid|model.level", _described(coordinate))
    return bool(named and np.all(coordinate.values % 1 == 0) and coordinate.values.min() >= 1)


def _height_in_words(coordinates: list[xr.DataArray]) -> str:
    for coordinate in coordinates:
        if "height" in _described(coordinate) and (height := _values(coordinate)[0]):
            return f"at {height:g} {attribute(coordinate, 'units')}".strip()
    return ""


def _isobaric(coordinate: xr.DataArray, variable: xr.DataArray, _: xr.Dataset) -> Vertical | None:
    name, units = str(coordinate.name).lower(), attribute(coordinate, "units")
    nominal = r"hybrid|sigma|\bref(erence)?\b|approx|model.level|differ|above.ground|^p0\b|^p_?top"
    if re.search(nominal, _described(coordinate)):
        return None  # climate models give hybrid levels a nominal pressure
    values, factor = _values(coordinate), pascals_in(units)
    if not units and (spelt := re.search("hpa$", name)):
        factor = pascals_in(spelt[0])
    elif not units and re.search("lev|pres|isobar", name):
        # Without units, only the standard levels are safe to tell from level numbers.
        for scale in (1, 100):
            if np.isin(values / scale, _STANDARD_LEVELS).all() and values.max() >= 200 * scale:
                factor = 100 / scale
    return Vertical.isobaric(values * factor) if factor else None


def _sigma(
    coordinate: xr.DataArray, variable: xr.DataArray, dataset: xr.Dataset
) -> Vertical | None:
    terms, described = formula_terms(coordinate), _described(coordinate)
    if "ln_pressure" in described and terms.keys() >= {"p0", "lev"}:
        return Vertical.isobaric(_pascals(dataset, terms["p0"]) * np.exp(-_values(coordinate)))
    along_axis = coordinate.name in variable.dims and "sigma" in described
    if not ("sigma" in terms or along_axis) or re.search("hybrid|ocean|height", described):
        return None
    sigma = _values(dataset[terms["sigma"]] if terms.get("sigma") in dataset else coordinate)
    if not np.all((sigma > 0) & (sigma <= 1)):
        raise Unusable("its sigma levels do not lie between 0 and 1")
    top = _pascals(dataset, terms["ptop"]) if "ptop" in terms else 0.0
    return Vertical("known", "sigma", sigma, top * (1 - sigma), sigma)


def _pascals(dataset: xr.Dataset, name: str) -> Floats:
    if name not in dataset.variables:
        raise Unusable(f"the term {name!r} of its levels' formula is not in the file")
    return _values(dataset[name]) * (pascals_in(attribute(dataset[name], "units")) or 1)


def _ecmwf(
    coordinate: xr.DataArray, variable: xr.DataArray, dataset: xr.Dataset
) -> Vertical | None:
    """Take the coefficients that cfgrib passes on, or L137's where nothing else could be meant."""
    if not _is_model_level(coordinate):
        return None
    numbers, given = _values(coordinate), np.ravel(variable.attrs.get("GRIB_pv", ()))
    if len(given) and len(given) % 2 == 0:
        return Vertical.between(given.reshape(2, -1), numbers)
    about = " ".join(map(str, dataset.attrs.values())).lower()
    from_ecmwf = re.search("ecmw?f|european centre|grib_to_netcdf|era5", about) or "lnsp" in dataset
    count = attribute(variable, "GRIB_NV")
    is_l137 = (
        count == str(l137.HALF_LEVELS.size) if count else _MOST_OLDER_LEVELS < numbers.max() <= 137
    )
    return Vertical.between(l137.HALF_LEVELS, numbers) if from_ecmwf and is_l137 else None


def _hybrid(
    coordinate: xr.DataArray, variable: xr.DataArray, dataset: xr.Dataset
) -> Vertical | None:
    labels, terms = _values(coordinate), formula_terms(coordinate) or _by_name(coordinate, dataset)
    if "b" not in terms or not terms.keys() & {"a", "ap"} or "orog" in terms:
        return None

    def coefficient(term: str) -> Floats:
        values, stored = _pascals(dataset, terms[term]), dataset[terms[term]]
        if set(coordinate.dims) < set(stored.dims):  # joining files by time repeats them
            values = values[tuple(slice(None) if d in coordinate.dims else 0 for d in stored.dims)]
        if set(coordinate.dims) <= set(stored.dims) and values.size == labels.size:
            return values.ravel()
        if stored.ndim == 1 and np.isin(labels, np.arange(1, stored.size + 1)).all():
            return values[labels.astype(int) - 1]  # CDO lists all levels, on an axis of their own
        raise Unusable(f"its hybrid coefficient {terms[term]!r} does not match its levels")

    term = "ap" if "ap" in terms else "a"
    a, b = coefficient(term), coefficient("b")
    if not pascals_in(attribute(dataset[terms[term]], "units")):
        if np.max(a) <= 1 and (term == "a" or np.min(b) < 0.5):  # a share of a reference pressure
            named = terms.get("p0", "") in dataset.variables
            a = a * (_pascals(dataset, terms["p0"]).flat[0] if named else _CAM_REFERENCE_PRESSURE)
        elif np.max(a) < 1100 and np.min(b) < 0.1 < np.max(b):  # too small for Pa that high up
            a = a * 100
    return Vertical("known", "ml", labels, a, b)


def _gfdl(coordinate: xr.DataArray, variable: xr.DataArray, dataset: xr.Dataset) -> Vertical | None:
    """FV3 and its kin give the half levels alone, as variables or as the file's attributes."""
    given = {**dataset.attrs, **dataset.variables}
    name = next((name for name in ("pk", "ak") if name in given), None)
    if coordinate.name != "pfull" or not name or "bk" not in given:
        return None
    a, b, nominal = np.ravel(given[name]), np.ravel(given["bk"]), _values(coordinate)
    if not len(a) == len(b) == len(nominal) + 1:
        return None
    ranks = np.argsort(np.argsort(nominal)) + 1.0
    return Vertical.between(np.array([a, b], float)[:, np.argsort(a + 1e5 * b)], ranks)


def _by_name(coordinate: xr.DataArray, dataset: xr.Dataset) -> dict[str, str]:
    """CAM's names for the coefficients outlive the attributes that point to them."""
    for a, b in (("hyam", "hybm"), ("hyai", "hybi")):
        if a in dataset and b in dataset and coordinate.dims and dataset[a].dims == coordinate.dims:
            return {"a": a, "b": b, "p0": "P0"}
    return {}
