"""Live attributes: checked when set, so that a wrong value never reaches a frame."""

from collections.abc import Callable, Iterable
from typing import Any, Generic, TypeVar, overload

from skyslice.base.arrays import as_number
from skyslice.base.errors import ArgumentError, unknown_name
from skyslice.base.interrupts import uninterrupted

Value = TypeVar("Value")
Converter = Callable[[str, Any], Value]


class Live:
    """An object with `Setting`s. `revision` rises with every change."""

    revision = 0
    _complete = False

    @uninterrupted
    def __setattr__(self, name: str, value: Any) -> None:
        kind = type(self)
        if isinstance(fixed := getattr(kind, name, None), property) and not fixed.fset:
            raise ArgumentError(f"The {name} of a {kind.__name__} cannot be set. Make a new one.")
        if not name.startswith("_") and not hasattr(kind, name):
            settings = [key for key in dir(kind) if isinstance(getattr(kind, key), Setting)]
            raise unknown_name("attribute", name, settings, kind.__name__)
        super().__setattr__(name, value)

    def _start(self, **settings: Any) -> None:
        for name, value in settings.items():
            setattr(self, name, value)
        self._check()
        self._complete = True

    def _check(self) -> None:
        """Raise if the settings, each good by itself, do not go together."""


class Setting(Generic[Value]):
    """An attribute that converts what it is given, and keeps its old value on an error."""

    def __init__(self, convert: Converter[Value]) -> None:
        self._convert = convert

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    @overload
    def __get__(self, holder: None, owner: type) -> "Setting[Value]": ...
    @overload
    def __get__(self, holder: Live, owner: type) -> Value: ...
    def __get__(self, holder: Live | None, owner: type) -> Any:
        return self if holder is None else holder.__dict__[self._name]

    def __set__(self, holder: Live, value: Any) -> None:
        before = holder.__dict__.get(self._name)
        holder.__dict__[self._name] = self._convert(self._name, value)
        if holder._complete:
            try:
                holder._check()
            except BaseException:
                holder.__dict__[self._name] = before
                raise
        holder.revision += 1


def settings_of(holder: Live) -> dict[str, Any]:
    kind = type(holder)
    return {
        name: value
        for name, value in vars(holder).items()
        if isinstance(getattr(kind, name, None), Setting)
    }


def set_fields(style: object, **values: Any) -> None:
    """Replace a frozen dataclass' fields by their checked forms, while it is being made."""
    for name, value in values.items():
        object.__setattr__(style, name, value)


def number(low: float, high: float, unit: str | None = None) -> Converter[float]:
    return lambda name, value: as_number(name, value, low, high, unit)


def optional(convert: Converter[Value]) -> Converter[Value | None]:
    return lambda name, value: None if value is None else convert(name, value)


def one_of(choices: Iterable[str]) -> Converter[str]:
    allowed = tuple(choices)

    def convert(name: str, value: Any) -> str:
        if not isinstance(value, str) or value not in allowed:
            raise ArgumentError(f"{name} must be one of {', '.join(allowed)}; not {value!r}.")
        return value

    return convert


def instance_of(kind: type[Value]) -> Converter[Value]:
    def convert(name: str, value: Any) -> Value:
        if not isinstance(value, kind):
            raise ArgumentError(f"{name} must be a {kind.__name__}, not {value!r:.60}.")
        return value

    return convert


def flag(name: str, value: Any) -> bool:
    return bool(value)
