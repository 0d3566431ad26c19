"""The scenes that the command line builds: from files, and the demo."""

from collections.abc import Sequence
from dataclasses import dataclass

from skyslice import times
from skyslice.errors import ArgumentError, FileError
from skyslice.fields.collection import Fields
from skyslice.fields.field import Field
from skyslice.fields.synthetic import demo_fields
from skyslice.io.files import InputFile
from skyslice.io.opening import open_fields, open_tracks
from skyslice.live import HorizontalSection, Scene, VerticalSection
from skyslice.scene.earth import Earth
from skyslice.scene.section_styles import Contours, Fill
from skyslice.scene.sections import Section
from skyslice.scene.trajectories.layer import Trajectories
from skyslice.scene.worlds import Globe, Map, Space, World
from skyslice.tracks.synthetic import demo_tracks
from skyslice.tracks.tracks import Tracks

WORLDS: dict[str, type[World]] = {"map": Map, "globe": Globe, "space": Space}

_USUAL_LEVEL = 500.0  # hPa
_MOST_MARKED = 60  # tracks; more would hide under their markers and shadows


@dataclass(frozen=True)
class Request:
    """What was asked for. None leaves the choice to `scene_of`."""

    levels: Sequence[float] = ()
    paths: Sequence[Sequence[tuple[float, float]]] = ()
    fill: str | None = None
    contours: Sequence[str] = ()
    region: tuple[float, float, float, float] | None = None
    color: str | None = None
    time: str | None = None
    member: int | None = None
    world: str | None = None
    title: str | None = None
    view: tuple[float, float] | None = None


def scene_of(files: list[InputFile], request: Request) -> Scene:
    model_files = [file.path for file in files if file.format.holds_fields]
    tracks = [open_tracks(file.path) for file in files if not file.format.holds_fields]
    if not model_files and (request.levels or request.paths or request.fill or request.contours):
        raise ArgumentError("Sections need model fields, and these files hold tracks alone.")
    orbits = [each for each in tracks if not each.geographic]
    usual = "map" if not orbits else "space" if len(orbits) == len(files) else "globe"
    world = WORLDS[request.world or usual]()
    background = "#05070d" if orbits else "white"
    scene = Scene(world, background, title=request.title, time=request.time, member=request.member)
    scene.plan = bool(request.levels and request.paths and not request.view)
    if request.view:
        scene.camera.frame(*request.view)
    if model_files:
        for section in _sections(open_fields(model_files), request):
            _check_has_values(scene.add(section), scene)
    if isinstance(world, Space) and orbits and orbits[0].centre == "EARTH":
        scene.add(Earth(orbits[0].frame))
    if isinstance(world, Space) and len({(each.frame, each.centre) for each in orbits}) > 1:
        raise ArgumentError(
            "These tracks differ in frame or centre. Show them with --world globe, or apart."
        )
    for each in tracks:
        scene.add(_trajectories(each, request, alone=len(files) == 1))
    return scene


def demo_scene(world: str = "map") -> Scene:
    """Return a synthetic cyclone: its front on a map, its jet in section, and rising air.

    Examples
    --------
    >>> len(ss.demo_scene().layers)
    3
    """
    fields = demo_fields(resolution=0.5, region=(-52, 32, 33, 71))
    scene = Scene(
        WORLDS[world](),
        time=fields["t"].times[6],
        title="A North Atlantic cyclone (synthetic data)",
    )
    jet = Fill(fields["u"], cmap="Blues", levels=range(0, 65, 5))
    scene.add(
        HorizontalSection(850, fill=fields["t"], contours=Contours(fields["z"], interval=400))
    )
    scene.add(
        VerticalSection(
            [(-48, 69), (2, 65), (10, 46.3), (14, 34)],
            fill=jet,
            contours=Contours(fields["t"], interval=10, color="dimgrey"),
        )
    )
    scene.add(Trajectories(demo_tracks(), color="pressure", width=1.6))
    return scene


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


def _trajectories(tracks: Tracks, request: Request, alone: bool) -> Trajectories:
    few = len(tracks) <= _MOST_MARKED
    color = request.color or (
        tracks.vertical[0] if tracks.vertical and (alone or len(tracks) > 1) else None
    )
    return Trajectories(
        tracks,
        color=color,
        width=3 if len(tracks) == 1 and tracks.geographic else 1.8 if few else 1,
        markers=["start"] if few else [],
        shadow=few and bool(tracks.vertical),
        ribbon="ground" if alone and len(tracks) == 1 and tracks.vertical else None,
        xray=few,
    )
