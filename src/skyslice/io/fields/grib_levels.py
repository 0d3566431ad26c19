"""Where in the vertical a GRIB message lies."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from skyslice.base.arrays import Floats
from skyslice.fields.vertical import HIGHEST_PRESSURE, STANDARD_SURFACE
from skyslice.io.fields.grib_keys import Keys, signed, unscaled
from skyslice.io.fields.grib_messages import Message
from skyslice.io.fields.pieces import SURFACE, Damaged, Heights, Vertical, in_pvu, on_stored_level

_ISOBARIC = ("isobaricInhPa", "isobaricInPa")
_MODEL_LEVELS = ("hybrid", "generalVertical")
_MODEL_LAYERS = ("hybridLayer", "generalVerticalLayer")
_COLUMN_LEVELS = ("heightAboveGround", "heightAboveSea", "theta")  # which a pressure may come for
_PLACES = {
    "meanSea": "",
    "heightAboveGround": "{} m above ground",
    "heightAboveSea": "{} m above sea level",
    "theta": "at {} K",
    "tropopause": "at the tropopause",
}
_NO_LEVEL = Vertical("flat", "noLevel")
_NO_SURFACE = 255  # among edition 2's types
_GENERAL_VERTICAL = 150
_MISSING_VALUES = (2**31 - 1, 2**32 - 1)


@dataclass(frozen=True, eq=False)
class LevelKind:
    """A kind of level, by ecCodes' name for it. An empty name is a product with no level."""

    name: str
    edition: int
    title: str = ""  # in words, where ecCodes has no name
    is_layer: bool = False
    half_levels: Floats | None = None  # hybrid coefficients a and b

    @property
    def is_column(self) -> bool:
        """Whether such levels come by the dozen, and have no bearing on a parameter's name."""
        return self.name in (*_ISOBARIC, *_MODEL_LEVELS, *_MODEL_LAYERS)

    def vertical_at(self, numbers: Mapping[str, int]) -> Vertical:
        """Return the level that a header's level keys give."""
        name, (level, other) = self.name, self._surfaces(numbers)
        labels = np.array([level])
        if not name:
            return _NO_LEVEL
        if name in _ISOBARIC:
            return self._isobaric(level)
        if self.half_levels is not None:
            return Vertical.between(self.half_levels, labels)
        if name in _MODEL_LEVELS:
            return Vertical("numbered", name, labels, model_levels=name == "hybrid")
        if name in _MODEL_LAYERS and (not other or abs(other - level) <= 1):  # not a deep layer
            return Vertical("numbered", name, np.array([min(level, other or level)]))
        if name == "sigma":
            labels /= 10_000 if self.edition == 1 else 1
            return Vertical("known", "sigma", labels, np.zeros(1), labels)
        if name == "surface" and not level:
            return SURFACE
        flat = self._flat(level, other)
        if name == "potentialVorticity" and level and not self.is_layer:
            return replace(on_stored_level(in_pvu(labels)[0], "PVU"), family=flat.family)
        if name not in _COLUMN_LEVELS:
            return flat
        if name == "theta":
            flat = replace(flat, labels=labels, stored_in="K")
            return Vertical("numbered", name, labels, alone=flat, stored_in="K")
        heights = Heights(labels, np.array([float(name == "heightAboveGround")]))
        return Vertical("numbered", name, labels, alone=flat, heights=heights)

    def _isobaric(self, level: float) -> Vertical:
        pascals = level * (100 if self.edition == 1 and self.name == "isobaricInhPa" else 1)
        if not 0 < pascals <= 100 * HIGHEST_PRESSURE:
            raise Damaged(f"lies at {pascals / 100:g} hPa, which cannot be")
        return Vertical.isobaric(np.array([pascals]))

    def _flat(self, level: float, other: float) -> Vertical:
        span = f"{level:.10g}" if level else ""
        if self.is_layer and other != level and (other or "Layer" in self.name):
            span = f"{level:.10g}-{other:.10g}"
        if self.name == "surface":  # some centres number the tiles of the ground this way
            return Vertical("flat", f"surface{span}", surface=SURFACE.surface)
        if self.name in _PLACES:
            return Vertical("flat", self.name + span, surface=_PLACES[self.name].format(span or 0))
        spelt = self.title or re.sub("[A-Z]", lambda capital: " " + capital[0].lower(), self.name)
        family = f"{self.name}_{span}" if self.title and span else self.name + span
        return Vertical("flat", family, surface=f"({spelt} {span}".strip() + ")")

    def _surfaces(self, numbers: Mapping[str, int]) -> tuple[float, float]:
        if self.edition == 2:
            return _surface(numbers, "First"), _surface(numbers, "Second")
        level = numbers.get("level", numbers.get("topLevel", 0))
        return float(0 if level == 2**16 - 1 else level), float(numbers.get("bottomLevel", 0))


def level_kind_of(message: Message, keys: Keys) -> LevelKind:
    """Tell the kind of a message's level."""
    first = keys.code("indicatorOfTypeOfLevel" if keys.edition == 1 else "typeOfFirstFixedSurface")
    second = keys.code("typeOfSecondFixedSurface")
    if first is None or (first == _NO_SURFACE and second in (None, _NO_SURFACE)):
        return LevelKind("", keys.edition)
    name, title = str(message["typeOfLevel"]), ""
    is_layer = "Layer" in name if keys.edition == 1 else second != _NO_SURFACE
    if name == "unknown" and first == _GENERAL_VERTICAL and keys.edition == 2:
        name = "generalVerticalLayer" if second == first else "generalVertical"
    elif name == "unknown":
        types = [first, second] if is_layer else [first]
        name = "level" + "to".join(map(str, types))
        title = "level type " + " to ".join(map(str, types))
    half_levels = _half_levels(message) if name == "hybrid" else None
    return LevelKind(name, keys.edition, title, is_layer, half_levels)


def _half_levels(message: Message) -> Floats | None:
    """Return hybrid a and b. COSMO keeps other numbers in their place, and gives a 3-D pressure."""
    numbers = message.array("pv") if message.get("NV") else np.zeros(0)
    if not len(numbers) or len(numbers) % 2:
        return None
    a, b = numbers.reshape(2, -1)
    steps = np.diff(a + b * STANDARD_SURFACE)
    is_steady = np.all(steps >= 0) or np.all(steps <= 0)
    return np.array([a, b]) if is_steady and b.max() <= 1.001 else None


def _surface(numbers: Mapping[str, int], which: str) -> float:
    """Return a surface's value, or 0 if it has none. ecCodes' key "level" rounds 1.5 hPa to 1."""
    value = numbers.get(f"scaledValueOf{which}FixedSurface", 0)
    factor = numbers.get(f"scaleFactorOf{which}FixedSurface", 0)
    if value in _MISSING_VALUES:
        return 0.0
    return unscaled(signed(value, 4), 0 if factor == 255 else signed(factor, 1))
