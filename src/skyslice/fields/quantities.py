"""Recognises physical quantities among a file's variables, by their metadata."""

import re
from collections.abc import Iterable
from typing import NamedTuple, Protocol

from skyslice.base.units import tidy
from skyslice.fields.field import Field
from skyslice.fields.names import WRF_THETA

_STATISTIC = re.compile(
    r"probabilit|percentile|quantile|spread|standard deviation|variance|\berror\b|anomal"
)
_ELSEWHERE = r" (@|at) (?!.*ground|(the )?surface)"  # "Geopotential height @ Tropopause"


class Quantity(NamedTuple):
    """The words that a variable is known by, from the surest to the least."""

    title: str
    standard_names: str
    long_name: str  # a pattern for the whole of it
    names: str
    units: str = ""  # the spellings allowed where only its name tells; any if empty


class Described(Protocol):
    """A field, or a variable that is yet to become one."""

    @property
    def name(self) -> str: ...
    @property
    def long_name(self) -> str: ...
    @property
    def units(self) -> str: ...
    @property
    def standard_name(self) -> str: ...
    @property
    def difference(self) -> bool: ...


def _wind(letter: str, axis: str, way: str, word: str) -> Quantity:
    return Quantity(
        f"the wind's {letter} component",
        f"{way}_wind {axis}_wind grid_{way}_wind",
        rf"(\S+ )?(({letter}|{axis}|{way}|{word})[- ](component of )?(wind|velocity)( component)?)"
        r"( @.*| model levels| pressure levels)?",
        "u ua us uwnd ugrd uu 10u u10".replace("u", letter),
        "m s-1,knot,",
    )


U = _wind("u", "x", "eastward", "zonal")
V = _wind("v", "y", "northward", "meridional")
OMEGA = Quantity(
    "omega",
    "lagrangian_tendency_of_air_pressure vertical_air_velocity_expressed_as_tendency_of_pressure",
    r"(?!.* of (vertical|pressure|omega))"  # as in "Ensemble maximum of vertical velocity"
    r".*(pressure vertical velocity|vertical (pressure )?velocity|omega).*",
    "w omega wap vvel",
    "Pa s-1,hPa/s,hPa s-1",
)
W = Quantity(
    "the vertical velocity in m/s",
    "upward_air_velocity",
    r"z-wind component|(geometric )?vertical (wind )?(velocity|speed)( ?\(?geometric\)?)?( @.*)?",
    "w wa wz dzdt",
    "m s-1",
)
TEMPERATURE = Quantity(
    "temperature",
    "air_temperature",
    r"(air )?temp(\.|erature)( @.*)?",
    "t ta air temp tmp tk",
    "K,degC",
)
THETA = Quantity(
    "potential temperature", "air_potential_temperature", "potential temperature", "pt theta", "K"
)
PERTURBED_THETA = Quantity("WRF's T", WRF_THETA, "(?!)", "")
SPECIFIC_HUMIDITY = Quantity(
    "specific humidity", "specific_humidity", r"specific[ _]humidity.*", "q qv hus shum spfh"
)
MIXING_RATIO = Quantity(
    "mixing ratio", "humidity_mixing_ratio", r"water vapou?r mixing ratio", "qvapor"
)
RELATIVE_HUMIDITY = Quantity(
    "relative humidity", "relative_humidity", r"relative[ _]humidity.*", "r rh hur rhum", "%,1"
)
DEWPOINT = Quantity(
    "dew point", "dew_point_temperature", r"dew ?point( temperature)?(?!.*depression).*", "td dpt"
)
GEOPOTENTIAL = Quantity("geopotential", "geopotential", "geopotential", "z fi", "m2 s-2")
HEIGHT = Quantity(
    "geopotential height",
    "geopotential_height edge_heights mid_layer_heights",
    "geopotential height.*",
    "gh zg hgt z3",
    "m",
)
ALTITUDE = Quantity(
    "the levels' heights above sea level",
    "altitude height_above_mean_sea_level geometric_height_at_full_level_center "
    "geometric_height_at_half_level_center",
    r"geometrica?l? height(?!.*ground).*|altitude|height above (mean )?sea level",
    "z_mc z_ifc hhl hfl zgrid",
    "m,km",
)
REFLECTIVITY = Quantity(
    "radar reflectivity",
    "equivalent_reflectivity_factor corrected_equivalent_reflectivity_factor",
    r"(?!.*differential).*reflectivity.*",
    "dbz dbzh refl reflectivity",
    "dBZ,dBz,dbz",
)
OROGRAPHY = Quantity(
    "the surface geopotential or orography",
    "surface_altitude surface_geopotential",
    r"orography|terrain height|surface geopotential.*|(outgrid )?surface altitude"
    r"|geometrica?l? height of the earth.?s surface.*",
    "orog phis hsurf zsurf topography_c",
)


def find_all(fields: Iterable[Field], quantity: Quantity) -> list[Field]:
    """Return the fields of a quantity: those with the most levels first, and then the surest."""
    ranked = [(rank, f) for f in fields if (rank := sureness(f, quantity))]
    return [f for _, f in sorted(ranked, key=lambda item: (*_by_depth(item[1]), -item[0]))]


def _by_depth(field: Field) -> tuple[bool, bool, int]:
    """Columns come first, and of those the ones on pressures, from which more can be derived."""
    return len(field.levels) < 2, field.levels.by_height, -len(field.levels)


def find_aloft(
    fields: Iterable[Field], quantity: Quantity, like: Field | None = None
) -> Field | None:
    """Return a 3-D field of a quantity: on the grid of `like`, and best on its kind of levels.

    Of several such, one from its own files is best.
    """
    found = [f for f in find_all(fields, quantity) if not f.levels.flat]
    if like:
        found = [f for f in found if f.grid == like.grid]
        found.sort(key=lambda f: f.origin != like.origin)
        found.sort(key=lambda f: f.levels.isobaric_levels != like.levels.isobaric_levels)
    return next(iter(found), None)


def find_orography(fields: Iterable[Field]) -> Field | None:
    """Return the ground's height or geopotential."""
    flat = [field for field in fields if is_orography(field, field.levels.surface)]
    found = [f for quantity in (OROGRAPHY, GEOPOTENTIAL, HEIGHT) for f in find_all(flat, quantity)]
    return next(iter(found), None)


def is_orography(field: Described, surface: str | None) -> bool:
    """Tell the ground's height or geopotential. `surface` says where a variable lies."""
    if surface not in ("", "at the surface") or re.search(_ELSEWHERE, field.long_name.lower()):
        return False
    return any(sureness(field, quantity) for quantity in (OROGRAPHY, GEOPOTENTIAL, HEIGHT))


def is_statistic(field: Described) -> bool:
    """Tell whether a variable is a probability, spread, error or anomaly of some quantity."""
    modified = " " in field.standard_name and "_" in field.standard_name  # "x_wind standard_error"
    return field.difference or modified or bool(_STATISTIC.search(field.long_name.lower()))


def sureness(field: Described, quantity: Quantity) -> int:
    """Return 0 if it is not that quantity, and up to 3 if it is."""
    if field.standard_name == WRF_THETA:
        return 3 if quantity is PERTURBED_THETA else 0
    if is_statistic(field):
        return 0
    if field.standard_name in quantity.standard_names.split():
        return 3
    if quantity.units and tidy(field.units) not in quantity.units.split(","):
        return 0
    if re.fullmatch(quantity.long_name, field.long_name.lower().replace("_", " ")):
        return 2
    named = field.name.lower() in quantity.names.split()
    return int(named and not field.standard_name and "potential t" not in field.long_name.lower())
