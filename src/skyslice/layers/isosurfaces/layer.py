"""`Isosurface`: the surface on which a field has a value, as a lit body in space."""

from collections.abc import Sequence
from threading import Event
from typing import TYPE_CHECKING, Any

from skyslice.base.errors import ArgumentError
from skyslice.base.interrupts import interruptible
from skyslice.fields.field import Field
from skyslice.fields.grid import Region, Window, as_region, coincide
from skyslice.fields.histograms import Histogram, histogram_of
from skyslice.fields.isosurfaces.tilings import Tiling, tiling_of
from skyslice.fields.meshes.mesh_grid import as_rows
from skyslice.fields.on_heights import on_heights
from skyslice.fields.points import check_placed
from skyslice.fields.vertical import HIGHEST_PRESSURE
from skyslice.fields.volume_samplings import VolumeSampling
from skyslice.layers.isosurfaces import looks, words
from skyslice.layers.isosurfaces.arguments import ValueSetting, as_solid_field
from skyslice.layers.sections.layer import floor_of, top_of
from skyslice.scene.bars import Bar
from skyslice.scene.bounds import Bounds, Footprint, Times
from skyslice.scene.caption_parts import CaptionPart
from skyslice.scene.layer import CLOCK, NEIGHBOURS, Layer
from skyslice.scene.model import SceneModel, scene_of
from skyslice.scene.primitives import Primitive
from skyslice.scene.registry import register_layer
from skyslice.scene.settings import LOOK, LOOK_AND_CAPTION, Number, Setting, flag, one_of, optional
from skyslice.scene.shells import MISSING_COLOR, Limits, Opening, Shell
from skyslice.scene.stage import Moment, Neighbours, Stage
from skyslice.scene.styles import Fill
from skyslice.scene.worlds import Space, World
from skyslice.tasks import requests
from skyslice.tasks.memo import Memo
from skyslice.tasks.remembering import remembered
from skyslice.tasks.requests import Request

if TYPE_CHECKING:
    import xarray as xr

SIDES = "left", "right"

_MANY_CELLS = 50_000
_as_pressure = optional(Number(1e-6, HIGHEST_PRESSURE, "hPa"))


@register_layer
class Isosurface(Layer):
    """The surface on which a 3-D field has a value. It ends at the ground and at missing data.

    Parameters
    ----------
    field
        Any field on two levels or more.
    value
        In the field's units, or a quantity. A list gives surfaces that nest.
    color
        A colour, or one for each value; "pressure"; or a `Field` or a `Fill`, whose scale is shared
        with the sections that fill the same quantity. On an axis of height, "pressure" shows that.
    opacity
        From 0 to 1, or one for each value. By default, the surface of the value that is farthest
        from zero is opaque, and the others are translucent.
    region
        (west, east, south, north). By default, the whole grid.
    top, bottom
        The hPa between which it is shown. It never reaches above the top of the scene's axis.
    cut, wall
        Cuts away what lies to the "left" or the "right" of a vertical section, seen along its path.
        `wall` counts the scene's vertical sections, from 0. The cut follows when that one is moved.
    shadow
        Whether it casts a shadow on the ground.

    All are live attributes.

    Examples
    --------
    >>> fields = ss.demo_fields(5, 12)
    >>> jet = ss.Isosurface(fields.wind.speed, 50, color=fields["t"], opacity=0.8)
    >>> jet.value = 40
    >>> jet.mesh()["triangles"].dims
    ('triangle', 'corner')
    """

    field = Setting(as_solid_field)
    value = ValueSetting()
    color = Setting(looks.as_paint)
    opacity = Setting(looks.as_opacity, LOOK)
    region = Setting(lambda name, value: as_region(value))
    top = Setting(_as_pressure)
    bottom = Setting(_as_pressure, LOOK_AND_CAPTION)
    cut = Setting(optional(one_of(SIDES)), LOOK_AND_CAPTION)
    wall = Setting(lambda name, value: round(Number(0, 999)(name, value)), LOOK_AND_CAPTION)
    shadow = Setting(flag, LOOK)

    def __init__(
        self,
        field: Field,
        value: float | Sequence[float],
        color: Any = None,
        opacity: float | Sequence[float] | None = None,
        *,
        region: tuple[float, float, float, float] | None = None,
        top: float | None = None,
        bottom: float | None = None,
        cut: str | None = None,
        wall: int = 0,
        shadow: bool = True,
    ) -> None:
        self._tiling: Memo[tuple[Request[Tiling], Event]] = Memo("tiled a mesh")
        self._start(
            field=field, value=value, color=color, opacity=opacity, region=region, top=top,
            bottom=bottom, cut=cut, wall=wall, shadow=shadow,
        )  # fmt: skip

    @property
    def values(self) -> tuple[float, ...]:
        """Its value, or each of them."""
        return self.value if isinstance(self.value, tuple) else (self.value,)

    @property
    def called(self) -> str:
        return "isosurface"

    def mesh(self) -> "xr.Dataset":
        """Return its triangles, at its scene's time and member.

        "lon", "lat" and "pressure" (hPa) are on "vertex"; a field on heights has "height" (m) in
        place of the last. So are the "value", and a field that colours it. "triangles" names
        three vertices each, on ("triangle", "corner"). Neighbours share theirs, so a closed
        surface is watertight. Seen from the lower values, corners go round anticlockwise.

        It has all that lies within its own limits, also above the top of the scene's axis.
        """
        from skyslice.layers.isosurfaces.meshes import mesh_of  # xarray is slow to import

        scene = scene_of(self)
        sampling, *colors = self.needs(scene.moment if scene else Moment())
        limits = self._limits(0.0, scene)
        return interruptible(mesh_of)(sampling, self.values, limits, colors[0] if colors else None)

    def histogram(self, scene: SceneModel | None = None) -> Request[Histogram] | None:
        """Ask how its field's values are spread, on the levels that a scene shows of it."""
        scene = scene or scene_of(self)
        layout = scene.layout() if scene else None
        top, bottom, _ = self._limits(layout.top if layout else self._usual_top(), None)
        return histogram_of(self.needs(scene.moment if scene else Moment())[0], top, bottom)

    def needs(self, moment: Moment) -> list[VolumeSampling]:
        return self._samplings(self._fields_shown(by_height=False), moment)

    def needs_by_height(self, moment: Moment) -> list[VolumeSampling]:
        return self._samplings(self._fields_shown(by_height=True), moment)

    def work(self) -> Request[Tiling] | None:
        """A large mesh takes seconds to find its triangles, so a worker does that."""
        grid, window = self.field.grid, _covered(self.field, self.region)[0]
        if not grid.is_mesh or window.columns < _MANY_CELLS:
            return None

        def start() -> tuple[Request[Tiling], Event]:
            is_tiled = Event()  # before the request is done, so that a frame in between sees it

            def tile() -> Tiling:
                tiling = tiling_of(grid, window)
                is_tiled.set()
                self.invalidate(reason="its mesh was tiled")
                return tiling

            return requests.request(is_tiled, "Finding a mesh's triangles", tile).start(), is_tiled

        request, is_tiled = self._tiling.get(start, grid=grid, window=window)
        return None if is_tiled.is_set() else request

    def bounds(self) -> Bounds:
        field, (window, region) = self.field, _covered(self.field, self.region)
        footprint = Footprint(
            region, self._usual_top(), *as_rows(field.grid, window), floor=floor_of([field])
        )
        return Bounds(footprint, aloft=True, solid=True)

    def times(self) -> Times:
        starts = [field.times[field.pinned_time or 0] for field in self.fields if field.times]
        steps = tuple(field.times for field in self.fields if field.pinned_time is None)
        return Times(steps, starts[0] if starts else None)

    def primitives(self, stage: Stage) -> list[Primitive]:
        if stage.paper or self.work():
            return []
        assert stage.layout
        sampling, *colors = self._needs_on(stage)
        limits = self._limits(stage.layout.top, stage.neighbours)
        color = MISSING_COLOR if colors and not colors[0].step else self.color
        paints = looks.paints_for(color, self.values, limits, stage.layout)
        opacities = looks.opacities_for(self.opacity, self.values)
        return [
            Shell(
                sampling,
                value,
                stage.layout,
                limits,
                paint,
                opacity,
                colors[0] if colors else None,
                words.name_of(self.field, value),
                self.shadow,
            )
            for value, paint, opacity in zip(self.values, paints, opacities, strict=True)
        ]

    def caption(self, stage: Stage, primitives: Sequence[Primitive]) -> CaptionPart:
        if stage.paper:
            return CaptionPart(notices=(words.not_on_paper(self.field),))
        part = words.caption_of(self._needs_on(stage), self.values, self.color, stage)
        if self.cut and not self._opening(stage.neighbours):
            return part._replace(notices=(words.no_wall(self.wall),))
        return part

    def legend(self, stage: Stage) -> list[Bar]:
        assert stage.layout
        if stage.paper or not isinstance(self.color, str):
            return []
        return [looks.axis_bar(self._limits(stage.layout.top, None), stage.layout)]

    def summary(self) -> str:
        return f"{self.field.name} = {words.amounts(self.field, self.values)}"

    def follows(self) -> Sequence[str]:
        return (CLOCK, NEIGHBOURS) if self.cut else (CLOCK,)

    def check_in(self, world: World, member: int | None) -> None:
        if isinstance(world, Space):
            raise ArgumentError("An isosurface needs a Map or a Globe, not Space.")
        for field in self.fields if member is not None else ():
            field.step_at(None, member)

    def _needs_on(self, stage: Stage) -> list[VolumeSampling]:
        by_height = bool(stage.layout and stage.layout.by_height)
        return self._samplings(self._fields_shown(by_height), stage.moment)

    def _samplings(self, fields: list[Field], moment: Moment) -> list[VolumeSampling]:
        window = _covered(self.field, self.region)[0]
        steps = [field.step_at(moment.time, moment.member) for field in fields]
        return [VolumeSampling.over(x, window, step) for x, step in zip(fields, steps, strict=True)]

    def _fields_shown(self, by_height: bool) -> list[Field]:
        """Return its field, and any that colours it, on one grid and on one kind of level."""
        field = self.field
        colors = [self.color.field] if isinstance(self.color, Fill) else []
        if by_height or field.levels.by_height:
            placed = [each if each.levels.flat else on_heights(each) for each in (field, *colors)]
            if all(placed):
                field, *colors = filter(None, placed)
        return [field, *[_on_grid_of(each, field) for each in colors]]

    def _usual_top(self) -> float:
        usual = top_of(self.field, _covered(self.field, self.region)[1])
        return self.top or (min(usual, self.bottom / 2) if self.bottom else usual)

    def _limits(self, highest: float, neighbours: Neighbours | None) -> Limits:
        top, bottom = max(self.top or 0, highest), self.bottom or HIGHEST_PRESSURE
        return Limits(top, bottom, self._opening(neighbours))

    def _opening(self, neighbours: Neighbours | None) -> Opening | None:
        if not (self.cut and neighbours):
            return None
        footprints = [each.footprint for each in neighbours.surfaces() if each.footprint]
        paths = [each.path for each in footprints if each.path]
        return Opening(paths[self.wall], self.cut) if self.wall < len(paths) else None

    def _check(self) -> None:
        if self.top and self.bottom and self.top >= self.bottom:
            raise ArgumentError(
                f"top must be a lower pressure than bottom, and they are {self.top:g} and "
                f"{self.bottom:g} hPa."
            )
        _covered(self.field, self.region)
        for field in self._fields_shown(by_height=False):
            check_placed(field)
            if field.levels.kind != self.field.levels.kind and not field.levels.flat:
                raise ArgumentError(
                    f"{field.name} lies on {field.levels}, and cannot colour a surface of "
                    f"{self.field.name}, which lies on {self.field.levels}."
                )


@remembered(4)
def _covered(field: Field, region: Region | None) -> tuple[Window, Region]:
    window = field.grid.window(region)
    return window, field.grid.extent(window)


@remembered(2)
def _on_grid_of(field: Field, like: Field) -> Field:
    return field if coincide(field.grid, like.grid) else field.on_grid(like)
