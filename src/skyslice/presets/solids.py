"""What the options for isosurfaces and volumes share."""

from typing import Any, NamedTuple

from skyslice.base.errors import ArgumentError
from skyslice.fields.field import Field
from skyslice.presets.request import Request
from skyslice.scene.styles import display_of


class SolidOption(NamedTuple):
    """An option that ends in parts such as ":top=300". All but its `texts` are numbers."""

    form: str  # for messages
    extras: tuple[str, ...]
    texts: tuple[str, ...]

    def numbers_in(self, numbers: str, text: str) -> list[float]:
        try:
            return [float(each) for each in numbers.split(",")]
        except ValueError:
            raise ArgumentError(f"{self.form}; not {text!r:.60}.") from None

    def extras_in(self, parts: list[str], text: str) -> dict[str, Any]:
        extras: dict[str, Any] = {}
        for key, _, given in (part.partition("=") for part in parts if part):
            if key not in self.extras or key in extras or not given:
                keys = ", ".join(f"{each}=" for each in self.extras)
                raise ArgumentError(f"{self.form}. After that come any of {keys}; not {key!r:.40}.")
            if key in self.texts:
                extras[key] = given
            else:
                first, *others = numbers = self.numbers_in(given, text)
                extras[key] = numbers if others else first
        return extras


def statistic_of(field: Field, unit: str, request: Request) -> tuple[Field, bool]:
    """Return what a solid shows of a field, and whether that is a probability.

    With no section to have it, --statistic is of the solids. Else they show the mean.
    """
    if not request.statistic:
        return field, False
    if request.names_sections:
        return (field.mean() if field.members else field), False
    kind, number = request.statistic
    if kind in ("above", "below"):
        return field.probability(
            **{kind: display_of(field, unit or None, True).stored(number)}
        ), True
    return getattr(field, kind)(), False
