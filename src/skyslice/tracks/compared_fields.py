"""What a measurement can be compared with: a field, or the direction of a wind."""

from typing import cast

from skyslice.base.errors import ArgumentError
from skyslice.fields.field import Field
from skyslice.fields.functions import by_ufunc
from skyslice.fields.wind import Wind

WIND_DIRECTION = "wind_direction"


def as_compared(name: str, value: object) -> Field:
    """Take a field; or a wind, for the direction that it blows from."""
    if isinstance(value, Wind):
        toward = cast(Field, by_ufunc("degrees", [by_ufunc("arctan2", [value.u, value.v])]))
        return (toward + 180).renamed(WIND_DIRECTION, "wind direction", "degree")
    if not isinstance(value, Field):
        raise ArgumentError(
            f"{name} must be a field such as fields['t'], or fields.wind; not {value!r:.60}."
        )
    return value
