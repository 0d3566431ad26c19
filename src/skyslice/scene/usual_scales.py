"""The levels and colours that suit a quantity, where its fill leaves them open."""

import re
from collections.abc import Sequence

import numpy as np

from skyslice.scene.colors import ColorScale, Range, decades, multiples, round_step
from skyslice.scene.styles import Fill, described
from skyslice.tasks.remembering import remembered

_BANDS, _MOST_BANDS = 22, 50
_RAIN_LEVELS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100)  # mm
_CONDENSATE = r"cloud|condensate|graupel|(rain|snow|ice|hail|liquid).(water.)?(content|mixing)"
_CONDENSATES = {"clwc", "ciwc", "crwc", "cswc", "qc", "qi", "ql", "qr", "qs", "clw", "cli"}
_TRACER = r"tracer|concentration|plume|\bash\b|dust|smoke|aerosol|sul(f|ph)ur.dioxide"
_AMOUNT = r"([munpµ]g|[mk]?Bq) ?(m\S*-3|/ ?m\S*3)"


def _is_rain(fill: Fill) -> bool:
    amount = fill.display.units.replace("*", "") in ("mm", "kg m-2")
    return amount and "precipitation" in described(fill.field) and not fill.field.difference


def is_signed(fill: Fill) -> bool:
    """Tell whether a quantity's sign matters, as a component's or a difference's does."""
    words = described(fill.field)
    found = re.search("wind|veloc|vortic|diverg|tendency|omega|anomal", words)
    return bool(found and "speed" not in words) or fill.field.difference


def is_reflectivity(fill: Fill) -> bool:
    return fill.display.units.lower() == "dbz" and not fill.field.difference


def is_condensate(fill: Fill) -> bool:
    """Tell whether a quantity is cloud, or the water or ice in it or under it."""
    field = fill.field
    is_named = re.search(_CONDENSATE, described(field)) or field.name.lower() in _CONDENSATES
    return bool(is_named) and not (is_signed(fill) or field.levels.flat)


def is_tracer(fill: Fill) -> bool:
    """Tell whether a quantity is the amount of something that the air carries, as in a plume."""
    is_named = re.search(_TRACER, described(fill.field)) or re.match(_AMOUNT, fill.field.units)
    return bool(is_named) and not is_signed(fill)


def round_levels(fill: Fill, ranges: Sequence[Range]) -> tuple[float, ...]:
    """Cover the sections' ranges, and resolve the narrowest of them."""
    low, high = min(ranges)[0], max([end for _, end in ranges])
    if _is_rain(fill):
        return _RAIN_LEVELS
    if fill.log:
        high = high if high > 0 else 1
        low = min(max(low, high * 1e-5), high / 3)
        steps = decades(low, high)
        return max(s for s in steps if s <= low), min(s for s in steps if s >= high)
    narrowest = min([end - start for start, end in ranges])
    step = round_step(max(narrowest / _BANDS, (high - low) / _MOST_BANDS))
    levels = multiples(step, low, high, cover=True)
    return (levels[0], levels[-1]) if fill.continuous else levels


@remembered(8)
def usual_scale(fill: Fill, levels: tuple[float, ...]) -> ColorScale:
    """Return a fill's scale on some levels, in its own colours or in those of its quantity."""
    if fill.cmap:
        return ColorScale(levels, fill.cmap, **fill.options)
    words, options = described(fill.field), fill.options
    if _is_rain(fill):
        cmap, span, options = "YlGnBu", (0.15, 1.0), options | {"under": fill.under or "none"}
    elif is_reflectivity(fill):
        cmap, span = "turbo", (0.08, 1.0)
    elif is_condensate(fill):
        cmap, span = "Blues", (0.0, 1.0)
    elif not fill.field.difference and ("temperature" in words or fill.field.units == "K"):
        cmap, span = "Spectral_r", (0.03, 0.95)
    elif not fill.field.difference and re.search("humid|cloud|water|mixing|speed", words):
        cmap, span = "YlGnBu", (0.0, 0.75)
    elif not fill.log and (
        is_signed(fill)
        or (levels[0] < 0 < levels[-1] and not re.search("geopot|orog|altitude", words))
    ):
        # Zero takes the map's neutral middle, however lopsided the range.
        inner = 0 if fill.continuous else 1
        ends = np.array([levels[0] + levels[inner], levels[-1 - inner] + levels[-1]])
        cmap, span = "RdBu_r", tuple(0.5 + 0.4 * ends / (np.abs(ends).max() or 1))
    else:
        cmap, span = "viridis", (0.3, 1.0)
    return ColorScale(levels, cmap, span, **options)
