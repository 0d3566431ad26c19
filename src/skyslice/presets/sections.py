"""Chooses sections for model files."""

from skyslice import times
from skyslice.errors import ArgumentError, FileError
from skyslice.fields.collection import Fields
from skyslice.fields.field import Field
from skyslice.live import HorizontalSection, Scene, VerticalSection
from skyslice.presets.request import Request
from skyslice.scene.sections import Section

_USUAL_LEVEL = 500.0  # hPa


def add_sections(scene: Scene, fields: Fields, request: Request) -> None:
    for section in _sections(fields, request):
        _check_has_values(scene.add(section), scene)


def _sections(fields: Fields, request: Request) -> list[Section]:
    contours = [fields[name] for name in request.contours]
    fill = fields[request.fill] if request.fill else None if contours else _usual_field(fields)
    if fill and not (contours or request.fill):
        contours = [fill]
    levels = list(request.levels)
    if not (levels or request.paths):
        levels = [_usual_level(fill or contours[0])]
    return [
        *(HorizontalSection(level, fill, contours, region=request.region) for level in levels),
        *(VerticalSection(path, fill, contours) for path in request.paths),
    ]


def _usual_field(fields: Fields) -> Field:
    if not fields:
        name, reason = next(iter(fields.unusable.items()), ("", "there are no gridded variables"))
        raise FileError(
            f"{fields.origin} has nothing to draw. {name}{': ' * bool(name)}{reason}. See "
            "'skyslice info'."
        )
    temperatures = [
        f for f in fields.values() if "temperature" in f"{f.standard_name} {f.long_name}".lower()
    ]
    return max(temperatures or fields.values(), key=lambda field: len(field.levels))


def _usual_level(field: Field) -> float:
    top, bottom = field.levels.pressure_range
    if top <= _USUAL_LEVEL <= bottom:
        return _USUAL_LEVEL
    return (
        bottom if bottom < _USUAL_LEVEL else top if not field.levels.follows_terrain else round(top)
    )


def _check_has_values(section: Section, scene: Scene) -> None:
    """An empty picture is the right answer in a live scene, but from a command it is a mistake."""
    if scene.member is not None and not any(field.members for field in section.fields):
        section.fields[0].sel(member=scene.member)  # raises, and lists the members
    for field in section.fields:
        if scene.step_of(field) is None:
            assert scene.time is not None
            raise ArgumentError(
                f"{field.name} in {field.origin} has nothing at {times.caption(scene.time)}. "
                f"It has {times.describe(field.times)}."
            )
    if isinstance(section, HorizontalSection) and (empty := section.empty_fields()):
        raise ArgumentError(
            f"{empty[0].name} in {empty[0].origin} has no value at {section.pressure:g} hPa. "
            f"It has {empty[0].levels}."
        )
