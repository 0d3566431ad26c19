"""The statistics over time, longitude and layers, as the command line and the viewer name them."""

from dataclasses import dataclass

from skyslice.base.errors import ArgumentError
from skyslice.base.recipes import recipe_of
from skyslice.fields.field import Field
from skyslice.fields.running import KINDS

LAYER_KINDS = ("mean", "integral", "difference")
_SPELLINGS = {"min": "minimum", "max": "maximum", "std": "spread", "longitude": "lon"}


@dataclass(frozen=True)
class Reduction:
    """A statistic over "time", "lon" or a "layer", or an "amount" in so many hours."""

    over: str
    kind: str = "mean"
    bottom: float | None = None
    top: float | None = None
    hours: float | None = None
    sums: str | None = None

    def of(self, field: Field) -> Field:
        if self.over == "amount":
            return field.amount(self.hours, sums=self.sums)
        if self.over == "layer":
            return getattr(field, f"layer_{self.kind}")(self.bottom, self.top)
        return getattr(field, self.kind)(self.over)


def reduction_in(text: str) -> Reduction:
    """Read --over: "time", "lon:max", "column:integral" or "850/500"."""
    over, _, kind = (_SPELLINGS.get(word, word) for word in text.lower().strip().partition(":"))
    kind = kind or "mean"
    if over in ("time", "lon") and kind in KINDS:
        return Reduction(over, kind)
    try:
        if kind not in LAYER_KINDS:
            raise ValueError(kind)
        bottom, top = ("ground", "top") if over == "column" else over.split("/")
        return Reduction(
            "layer",
            kind,
            None if bottom == "ground" else float(bottom),
            None if top == "top" else float(top),
        )
    except ValueError:
        raise ArgumentError(
            "--over takes time or lon, with :mean, :min, :max, :sum or :spread; or column, 850/500 "
            f"or ground/700, with :mean, :integral or :difference. Not {text!r:.60}."
        ) from None


def amount_in(text: str) -> Reduction:
    """Read --amount: "24", "6h:running" or "step"."""
    hours, _, sums = text.lower().strip().partition(":")
    try:
        length = None if hours == "step" else float(hours.removesuffix("h"))
    except ValueError:
        raise ArgumentError(
            f"--amount takes hours or step, as in 24 or 6:running; not {text!r:.60}."
        ) from None
    return Reduction("amount", "sum", hours=length, sums=sums or None)


def last_reduction(field: Field) -> tuple[Field, Reduction | None]:
    """Return what a field was reduced from and how; or else the field itself, and None."""
    if not (recipe := recipe_of(field)):
        return field, None
    given = recipe.arguments + (None,) * 2  # for those that were left out
    if recipe.step == "summarised":
        return given[0], Reduction(given[2], given[1])
    if recipe.step == "amount":
        hours, sums = recipe.options.get("hours", given[1]), recipe.options.get("sums")
        return given[0], Reduction("amount", "sum", hours=hours, sums=sums)
    if (kind := recipe.step.removeprefix("layer_")) in LAYER_KINDS:
        limits = recipe.options.get("bottom", given[1]), recipe.options.get("top", given[2])
        return given[0], Reduction("layer", kind, *limits)
    return field, None
