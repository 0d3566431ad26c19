"""What tells NetCDF variables of one name apart, besides their time, level and member."""

import re
from collections.abc import Hashable, Iterator

import xarray as xr

from skyslice.base.units import tidy
from skyslice.io.fields.cf_axes import MEMBER_NAMES, attribute
from skyslice.io.fields.cf_periods import process_along
from skyslice.io.fields.pieces import Trait, Weight

# Other single coordinates, such as a month's number, may change from file to file of one series.
_TELLING = re.compile(r"height|depth|threshold|percentile|quantile|wavelength")
_SOURCES = {"source_id": "model", "model_id": "model", "GRIB_centre": "centre"}  # CMIP's, cfgrib's


class Traits:
    """Finds the traits of a data set's variables, reading each single coordinate once."""

    def __init__(self, dataset: xr.Dataset) -> None:
        self._sources = [
            Trait(key, str(dataset.attrs[name]), Weight.SOURCE)
            for name, key in _SOURCES.items()
            if name in dataset.attrs
        ]
        self._single: dict[Hashable, tuple[xr.Variable, Trait]] = {}
        for name in dataset.coords:
            stored = dataset.variables[name]
            if stored.size == 1 and (trait := _of_coordinate(str(name), stored)):
                self._single[name] = stored, trait

    def of(self, variable: xr.DataArray) -> tuple[Trait, ...]:
        """Return a variable's model, its cell methods, and the height or the like that it is at."""
        return (*self._sources, *_of_methods(variable), *self._of_coordinates(variable))

    def _of_coordinates(self, variable: xr.DataArray) -> Iterator[Trait]:
        listed = attribute(variable, "coordinates").split()
        for name, (stored, trait) in self._single.items():
            if stored.dims:
                is_own = set(stored.dims) <= set(variable.dims)
            else:  # xarray hands it to every variable
                is_own = name in listed or not listed
            if is_own:
                yield trait


def _of_methods(variable: xr.DataArray) -> Iterator[Trait]:
    methods = attribute(variable, "cell_methods")
    if over_time := process_along(methods, {"time"}):
        yield Trait("cell method", "", Weight.SOURCE, over_time)
    over_members = process_along(methods, set(MEMBER_NAMES))
    if attribute(variable, "GRIB_dataType") == "em":  # cfgrib keeps ECMWF's type
        over_members = "mean"
    if over_members:
        label = "mean" if over_members == "mean" else f"ensemble {over_members}"
        yield Trait("over members", f"ensemble {over_members}", Weight.DEFINING, label)


def _of_coordinate(name: str, stored: xr.Variable) -> Trait | None:
    kind = _TELLING.search(f"{name} {attribute(stored, 'standard_name')}".lower())
    if not kind or stored.dtype.kind not in "iuf":
        return None
    try:
        value = float(stored.values.flat[0])
    except (OSError, RuntimeError, ValueError, TypeError):  # the variables that need it say why
        return None
    units = tidy(attribute(stored, "units")).removeprefix("1")
    return Trait(kind[0], "", Weight.SOURCE, f"{kind[0]} {value:g}{units}")
