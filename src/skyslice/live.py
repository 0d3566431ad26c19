"""Joins scenes and sections to the renderer."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from skyslice.base.arrays import Floats, as_floats, as_number
from skyslice.base.errors import ArgumentError, SkysliceError
from skyslice.base.interrupts import interruptible
from skyslice.fields.field import Field
from skyslice.fields.source import Step
from skyslice.fields.vertical import as_pressures
from skyslice.render import gpu, sampling, volumes
from skyslice.render.frame import Renderer
from skyslice.scene import section_tracks, sections
from skyslice.scene.camera import Camera, View
from skyslice.scene.colors import ColorScale
from skyslice.scene.layouts import place_on
from skyslice.scene.model import SceneModel
from skyslice.scene.section_styles import Fill
from skyslice.scene.settings import instance_of
from skyslice.tasks import requests
from skyslice.tracks.tracks import Tracks
from skyslice.viewpoint import DEFAULT_SIZE, Viewpoint

if TYPE_CHECKING:
    import xarray as xr

    from skyslice.scene.picking import Pick


_RELIEF_COLORS = ColorScale(
    (15, 200, 500, 1000, 2000, 3000, 5000),
    ("#cfdcb8", "#dde0b6", "#e3d9ae", "#d6c09a", "#c2a68a", "#cfc4bc", "#f2f2f2"),
    continuous=True,
    under="none",
)


class Scene(SceneModel):
    """A scene that can be drawn. The one in api.py also shows and saves itself."""

    _viewpoint_kind = Viewpoint

    @cached_property
    def _viewpoint(self) -> Viewpoint:
        return self._viewpoint_kind(self, self._camera)

    @property
    def _renderer(self) -> Renderer:
        return self._viewpoint.renderer

    @property
    def camera(self) -> Camera:
        """The camera. Until it is moved, it frames the content."""
        return self._viewpoint.camera

    @property
    def errors(self) -> list[SkysliceError]:
        """What failed in the background, and so was missing from the last frame."""
        return list(self._renderer.errors)

    def draw(
        self, size: tuple[int, int] = DEFAULT_SIZE, pixel_ratio: float = 1, *, wait: bool = True
    ) -> gpu.Stats:
        """Draw one frame offscreen and wait for the GPU. Returns the work done since the last.

        With ``wait=False`` it is drawn as in a window: while fields are being read or computed it
        shows the last whole state, and the result's `pending` counts what is to come.
        """
        return self._viewpoint.draw(size, pixel_ratio, wait=wait)

    def snapshot(
        self, size: tuple[int, int] = DEFAULT_SIZE, pixel_ratio: float = 1, *, wait: bool = True
    ) -> NDArray[np.uint8]:
        """Return a picture of `size` = (width, height) pixels, as RGBA on (row, column).

        `pixel_ratio` is the pixels to a logical pixel, in which line widths are given.
        """
        return self._viewpoint.snapshot(size, pixel_ratio, wait=wait)

    def face(self, section: sections.Section) -> None:
        """Look at a level from above, or a wall from its side, without perspective."""
        self._viewpoint.face(section)

    def pick(self, x: float, y: float, radius: float = 4) -> "Pick | None":
        """Return the line or marker within `radius` of a pixel of the last picture, if any."""
        return self._viewpoint.pick(x, y, radius)

    def position(self, lon: ArrayLike, lat: ArrayLike, pressure: ArrayLike | None = None) -> Floats:
        """Return the scene coordinates of places, at a pressure or on the ground."""
        if (layout := self.layout()) is None:
            raise ArgumentError("Space has no longitude and latitude. Use a Map or a Globe.")
        height = (
            0.0
            if pressure is None
            else layout.height_of_pressure(as_pressures("pressure", pressure))
        )
        return place_on(
            layout, as_floats("lon", lon, "degree"), as_floats("lat", lat, "degree"), height
        )

    def project(self, points: ArrayLike, size: tuple[int, int] | None = None) -> Floats:
        """Return the pixels (x, y) of scene coordinates in a picture of `size`, or in the last."""
        return self._viewpoint.project(points, size)

    def _view(self, size: Any, pixel_ratio: float) -> View:
        return self._viewpoint.view_at(size, pixel_ratio)


class _Sampled(sections.Section):
    def values(self) -> "xr.Dataset":
        """Return the GPU's cached samples: a variable a field, in the file's units, NaN if missing.

        A horizontal section gives them on ("lat", "lon"). A vertical one gives every level, the
        highest first, on ("level", "point"), with lon, lat, distance (m) and pressure (hPa).
        """
        from skyslice.render.values import read_values

        with gpu.lock:
            return read_values(self, self._steps())

    @interruptible
    def plot(self, ax: Any = None) -> Any:
        """Draw it flat with matplotlib, for print, and return the axes.

        It has the samples, styles and time that it has in its scene, and that scene's tracks.
        """
        from skyslice.flat.figure import plot

        return plot(self, ax)

    def crossings(self, tracks: Tracks) -> Tracks:
        """Return each place where a track passes through it, with the variables there.

        "track" says whose it is. On a vertical section, "distance" says how far along.
        """
        return section_tracks.crossings_of(self, tracks)

    def seeds(self, spacing: float | None = None, pressure: Any = None) -> Tracks:
        """Return seeds for parcels over it: `spacing` metres apart, at these pressures."""
        return section_tracks.seeds_of(self, spacing, pressure)

    def empty_fields(self) -> list[Field]:
        """Return the fields that are missing everywhere on the section."""
        steps = self._steps()
        needs = [
            n for f, step in steps.items() if step for n in volumes.Need.of(f, step, self.cut(f))
        ]
        _read = [need.field.read(*need.key) for need in needs]  # while others may still draw
        with gpu.lock:
            held = sampling.sample(self, self._steps())
            return [
                field for field in self.fields if field not in held or not held[field].range(top=0)
            ]

    def _steps(self) -> dict[Field, Step | None]:
        """Follow the scene, if there is one, and count the work toward its next frame."""
        scene = self._scene
        with gpu.lock:
            gpu.get().stats = scene._renderer.stats if scene else gpu.Stats()
        return scene.steps_of(self) if scene else self.steps_at(None, None)


class HorizontalSection(_Sampled, sections.HorizontalSection):
    """A map on a pressure surface.

    Parameters
    ----------
    pressure
        In hPa. A section of 2-D fields alone needs none, and lies on the ground.
    fill, contours
        A `Field`, or a `Fill` or `Contours` that says how it looks. `contours` may be a list.
    barbs, arrows, streambarbs
        A `Wind`, such as ``fields.wind``; or `Barbs`, `Arrows` or `Streambarbs` of one.
    region
        (west, east, south, north). By default, the whole grid.
    opacity
        Of the fill, from 0 to 1.
    shadow
        Whether its outline is repeated on the ground.

    All are live attributes.

    Examples
    --------
    >>> level = ss.HorizontalSection(300, fill=ss.demo_fields(5, 10)["t"], region=(-10, 10, 40, 50))
    >>> level.pressure = 500
    >>> level.values()["t"].shape
    (3, 5)
    """


class VerticalSection(_Sampled, sections.VerticalSection):
    """A cross-section along a path, with a row for each level of the field.

    Parameters
    ----------
    path
        (lon, lat) waypoints. Where it leaves the field's domain, values are missing.
        Along a `Route` or one track it is a curtain: each column is for the time when it is
        passed, interpolated between steps, and is missing outside the field's times.
    frozen
        A time for all columns, or True for the scene's.
    track_color, measurement
        A curtain's track is drawn in a colour or by a variable; None hides it. A `measurement`
        is a variable that is coloured on the fill's scale.
    fill, contours, barbs, arrows, opacity
        As for `HorizontalSection`. ``wind.along_path`` and ``wind.across_path`` are fields here.
    names
        One for each waypoint, in place of letters.
    flight_levels
        Whether a scale of pressure altitude stands at its right-hand end.
    spacing
        The most metres between columns. By default half the grid's, or less on a short path.
    great_circle
        False joins the waypoints by lines that are straight in longitude and latitude.

    All are live attributes.

    Examples
    --------
    >>> u = ss.demo_fields(5, 10)["u"]
    >>> wall = ss.VerticalSection([(0, 40), (0, 49)], fill=u, spacing=101e3)
    >>> dict(wall.values().sizes)
    {'level': 10, 'point': 11}
    """


class Orography(HorizontalSection):
    """The model's ground in the colours of a relief map, shaded as if lit from the north-west.

    Examples
    --------
    >>> ground = ss.Scene().add(ss.Orography(ss.demo_fields(2.5, 2).orography))
    """

    def __init__(self, height: Field, *, region: Any = None, opacity: float = 1.0) -> None:
        instance_of(Field)("height", height)
        fill = Fill(height, _RELIEF_COLORS, units="m", relief=1)
        super().__init__(fill=fill, region=region, opacity=opacity)


def set_memory_budget(host: float | None = None, gpu: float | None = None) -> None:
    """Set the bytes of fields that are kept in memory and on the GPU: 2 GiB each at first.

    What a scene shows is kept even beyond that.

    Examples
    --------
    >>> ss.set_memory_budget(host=2 * 2**30)
    """
    for cache, name, budget in ((requests.cache, "host", host), (volumes.cache, "gpu", gpu)):
        if budget is not None:
            cache.budget = round(as_number(name, budget, 0))
            cache.make_room(0)
