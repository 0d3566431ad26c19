"""The opacities that suit a quantity, where a volume leaves them open."""

import numpy as np

from skyslice.scene.colors import ColorScale
from skyslice.scene.media import Curve
from skyslice.scene.styles import Fill
from skyslice.scene.usual_scales import is_condensate, is_reflectivity, is_signed, is_tracer

_BY_DBZ = (5, 0), (15, 0.04), (25, 0.12), (35, 0.45), (45, 0.95)  # cores show through light rain
# By the share of the way along a scale.
_PATCHY = (0.01, 0), (0.04, 0.5), (0.2, 0.9), (1, 0.99)
_BY_LOGARITHM = (0, 0), (0.3, 0.3), (0.6, 0.75), (1, 0.99)
_GREATEST = (0.5, 0), (0.7, 0.25), (1, 0.8)
_EITHER_SIGN = (0.15, 0), (0.4, 0.3), (1, 0.9)


def curve_of(fill: Fill, opacity: Curve | float | None, scale: ColorScale) -> Curve:
    """Return the opacities that a `Medium`'s stand for, over its field's own units."""
    if isinstance(opacity, tuple):
        return opacity
    values, opacities = np.transpose(scale.opacity or _usual_curve(fill, scale))
    if opacity is not None and opacities.any():
        opacities = opacities * (opacity / opacities.max())
    return tuple(sorted(zip(fill.display.stored(values).tolist(), opacities.tolist(), strict=True)))


def _usual_curve(fill: Fill, scale: ColorScale) -> list[tuple[float, float]]:
    """Its values are in the units of the scale, and follow that, so they are as steady in time."""
    low, high = scale.levels[0], scale.levels[-1]
    if is_reflectivity(fill):
        return list(_BY_DBZ)
    if scale.log:
        return [(low * (high / low) ** share, opacity) for share, opacity in _BY_LOGARITHM]
    if high > 0 and (is_condensate(fill) or is_tracer(fill)):
        return [(share * high, opacity) for share, opacity in _PATCHY]
    if is_signed(fill) and low < 0 < high:
        reach = max(-low, high)
        return sorted((x * share * reach, own) for share, own in _EITHER_SIGN for x in (-1, 1))
    return [(low + share * (high - low), opacity) for share, opacity in _GREATEST]
