"""What the command line was asked to show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from skyslice.scene.worlds import Globe, Map, Space, World

WORLDS: dict[str, type[World]] = {"map": Map, "globe": Globe, "space": Space}


@dataclass(frozen=True)
class Request:
    """What was asked for. None leaves the choice to `scene_of`."""

    levels: Sequence[float] = ()
    paths: Sequence[Sequence[tuple[float, float]]] = ()
    fill: str | None = None
    contours: Sequence[str] = ()
    barbs: bool = False
    arrows: bool = False
    streambarbs: bool = False
    orography: bool = False
    coefficients: str | None = None
    winds: str | None = None
    run: str | None = None
    crs: str | None = None
    top: float | None = None
    region: tuple[float, float, float, float] | None = None
    color: str | None = None
    track_options: Mapping[str, Any] = field(default_factory=dict)  # for open_tracks
    time: str | None = None
    member: int | None = None
    world: str | None = None
    title: str | None = None
    along: str | None = None
    departure: str | None = None
    speed: float | None = None  # m/s
    flight_levels: Sequence[float] | None = None
    freeze: bool = False
    measurement: str | None = None
    statistic: tuple[str, float] | None = None  # with a threshold in the fill's units
    spaghetti: str | None = None
    ascent: tuple[float, float | None] | None = None  # hPa, within hours
    through: tuple[float, float, float, float] | None = None
    where: Sequence[str] = ()
    crossings: bool = False
    trail: float | None = None  # hours
    view: tuple[float, float] | str | None = None

    @property
    def field_options(self) -> dict[str, Any]:
        """For open_fields."""
        return {"coefficients": self.coefficients, "winds": self.winds}
