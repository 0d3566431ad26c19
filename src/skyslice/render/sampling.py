"""The textures into which sections sample their fields."""

import math
from functools import cached_property, partial
from typing import Any

import numpy as np

from skyslice.base.arrays import Floats
from skyslice.fields import poles
from skyslice.fields.field import Field
from skyslice.fields.grid import Grid, Stencil, Window, stencil_at
from skyslice.fields.paths import Columns
from skyslice.fields.source import Step
from skyslice.fields.wind import PathWind
from skyslice.render import gpu, volumes, wgsl
from skyslice.render.batch import LastRow, Reading, batched
from skyslice.render.programs import NOTHING, Resources
from skyslice.render.volumes import GpuVolume, Need
from skyslice.scene.scales import Range
from skyslice.scene.sections import Cut, LevelCut, Section
from skyslice.tasks.memo import Memo
from skyslice.tasks.remembering import remembered

_RANGE_ROWS = 128  # of workgroups, that search for the extremes
_PLAIN: frozenset[str] = frozenset()


class Samples:
    """One field of one section, sampled again only when its step or its cut changes.

    `version` is a new object after each sampling. A vertical section has `pressures` too.
    """

    def __init__(self) -> None:
        self.version = object()
        self.size = (0, 0)
        self.is_wall = False
        self.step: Step | None = None
        self.textures: dict[str, Any] = {}
        self._volume: GpuVolume | None = None  # held, and so in use
        self._cut = gpu.Uniform("sample_level", "Cut")
        self._search = gpu.Uniform("sample_range", "Search")
        self._extremes = gpu.get().buffer(8 * 64 * _RANGE_ROWS)
        self._resources = Resources(extremes=self._extremes)
        self._sampled: Memo[None] = Memo("resampled")
        self._parts: dict[int, Samples] = {}  # of a curtain, by time
        self._read: dict[str, Memo[Floats]] = {}
        self._surface: Memo[Reading] = Memo("read the surface pressure back")
        self._range: Memo[Reading] = Memo("searched for extremes")

    def update(self, field: Field, step: Step, cut: Cut) -> None:
        def run() -> None:
            needs, places = Need.of(field, step, cut), volumes.places_in_time(field, cut)
            self._sample(needs[0], cut) if places is None else self._blend(needs, places, cut)
            self.step = step

        self._sampled.get(run, step=step, place=cut)

    def combine(self, field: PathWind, u: "Samples", v: "Samples", columns: Columns) -> None:
        """Become a component of the wind along or across a path."""

        def run() -> None:
            self.is_wall, self.step, self._volume = True, None, None
            self._resize(u.size)
            heading = columns.bearing - math.radians(field.turn)
            weights = np.stack([np.sin(heading), np.cos(heading)], axis=1).astype(np.float32)
            weights[poles.near_pole(field.grid, columns.lat, poles.SPOILT)] = np.nan
            own = Resources(
                weights=gpu.get().buffer_of(weights),
                eastward=u.textures["samples"],
                northward=v.textures["samples"],
                samples=self.textures["samples"],
            )
            batched().dispatch(
                "path_wind", _PLAIN, (NOTHING, own), math.ceil(u.size[0] / 64), u.size[1]
            )
            self.textures["pressures"] = u.textures["pressures"]
            self._resources.update(**self.textures)
            self.version = object()

        self._sampled.get(run, u=u.version, v=v.version)

    def read(self, name: str) -> Floats:
        """Read back "samples" or "pressures"."""
        memo = self._read.setdefault(name, Memo(f"read {name} back"))
        read = partial(gpu.get().read_texture, self.textures[name], np.float32)
        return memo.get(read, samples=self.version)

    def surface(self) -> Reading:
        """Set the reading of the surface pressure under a wall going."""
        return self._surface.get(lambda: LastRow(self.textures["pressures"]), samples=self.version)

    def range(self, top: float) -> Range | None:
        """Return the extremes of what is shown under `top` hPa, or None if all is missing."""
        found = self.search(top).get()
        low, high = float(found[::2].min()), float(found[1::2].max())
        return (low, high) if low <= high else None

    def search(self, top: float) -> Reading:
        """Set the search for the extremes going."""
        return self._range.get(
            lambda: self._search_under(top), samples=self.version, top=self.is_wall and top
        )

    def _sample(self, need: Need, cut: Cut) -> None:
        field, self.is_wall = need.field, isinstance(cut, Columns)
        self._volume = volumes.fetch(need)
        if isinstance(cut, LevelCut):
            self._resize((cut.window.columns, cut.window.rows))
            first_row = cut.window.first_row - need.window.first_row
            uniform = self._cut.set(
                pressure=100 * (cut.pressure or 0),
                **self._volume.search_start(100 * (cut.pressure or 0)),
                first_column=(cut.window.first_column - need.window.first_column)
                % field.grid.shape[1],
                first_row=first_row,
            )
            shader, own = "sample_level", self._resources.update(cut=uniform)
            slabs = [
                (slab, len(slab.rows))
                for slab in self._volume.slabs
                if slab.rows.start < first_row + cut.window.rows and first_row < slab.rows.stop
            ]
        else:
            self._resize((len(cut.lon), len(field.levels)))
            stencils = _stencils_along(field.grid, cut, need.window)
            shader, own = "sample_wall", self._resources.update(stencils=stencils)
            slabs = [(slab, self.size[1] + 1) for slab in self._volume.slabs]
        for slab, rows in slabs:
            batched().dispatch(
                shader,
                self._volume.flags,
                (slab.resources, own),
                math.ceil(self.size[0] / 64),
                rows,
            )
        self.version = object()

    def _blend(self, needs: list[Need], places: Floats, cut: Cut) -> None:
        """Sample each step along the whole path, and give each column a blend of its two."""
        self._parts = {
            need.step.time_index: self._parts.get(need.step.time_index) or Samples()
            for need in needs
        }
        for need, part in zip(needs, self._parts.values(), strict=True):
            part._sample(need, cut)
        self.is_wall, self._volume = True, None
        self._resize(part.size)
        split = np.stack([np.nan_to_num(np.floor(places), nan=-1), np.nan_to_num(places % 1)], 1)
        table = gpu.get().buffer_of(split.astype(np.float32))
        for index, part in self._parts.items():
            after, pair = self._parts.get(index + 1, part), part._pair.set(step=index)
            for name, rows in (("samples", self.size[1]), ("pressures", self.size[1] + 1)):
                own = Resources(
                    pair=pair,
                    places=table,
                    before=part.textures[name],
                    after=after.textures[name],
                    blended=self.textures[name],
                )
                flags = frozenset(["PRESSURES"] * (name == "pressures"))
                batched().dispatch(
                    "blend_times", flags, (NOTHING, own), math.ceil(self.size[0] / 64), rows
                )
        self.version = object()

    @cached_property
    def _pair(self) -> gpu.Uniform:
        return gpu.Uniform("blend_times", "Pair")

    def _resize(self, size: tuple[int, int]) -> None:
        if size != self.size:
            sizes = {"samples": size} | (
                {"pressures": (size[0], size[1] + 1)} if self.is_wall else {}
            )
            self.textures = {name: sample_texture(each) for name, each in sizes.items()}
            self._resources.update(**self.textures)
            self.size = size

    def _search_under(self, top: float) -> Reading:
        own = self._resources.update(search=self._search.set(top=100 * top))
        flags = frozenset(["WALL"] * self.is_wall)
        batched().dispatch("sample_range", flags, (NOTHING, own), 1, _RANGE_ROWS)
        return Reading(self._extremes, np.float32, 2 * 64 * _RANGE_ROWS)


def sample_texture(size: tuple[int, int]) -> Any:
    return gpu.get().texture(size, "r32float", "STORAGE_BINDING|COPY_SRC")


def stencil_buffer(stencil: Stencil) -> Any:
    table = np.zeros(len(stencil.across), wgsl.struct_dtype("stencil", "Stencil"))
    table["columns"], table["rows"] = stencil.columns.T, stencil.rows.T
    table["weights"] = np.stack([stencil.across, stencil.upward], axis=1)
    return gpu.get().buffer_of(table)


@remembered(4)
def _stencils_along(grid: Grid, columns: Columns, window: Window) -> Any:
    return stencil_buffer(stencil_at(grid, columns.lon, columns.lat).within(window, grid))


def sample(section: Section, steps: dict[Field, Step | None]) -> dict[Field, Samples]:
    """Bring a section's samples up to date, given the steps of its inputs.

    Fields with no step at this time are left out.
    """
    held: dict[Field, Samples] = section.results.get("samples", {})
    on_path = [field for field in section.fields if isinstance(field, PathWind)]
    spare = {samples.step: samples for field, samples in held.items() if field not in steps}
    # Pinning a field to the step that it was at makes a new field, but needs no new samples.
    section.results["samples"] = held = {
        **{
            field: held.get(field) or (step and spare.pop(step, None)) or Samples()
            for field, step in steps.items()
        },
        **{field: held.get(field) or Samples() for field in on_path},
    }
    before, current = [samples.version for samples in held.values()], {}
    for field, step in steps.items():
        places = volumes.places_in_time(field, cut := section.cut(field))
        if step and (places is None or not np.isnan(places).all()):
            held[field].update(field, step, cut)
            current[field] = held[field]
    for wind in (field for field in on_path if all(part in current for part in field.wind)):
        columns: Any = section.cut(wind)
        held[wind].combine(wind, held[wind.wind.u], held[wind.wind.v], columns)
        current[wind] = held[wind]
    gpu.get().stats.sections_sampled += before != [samples.version for samples in held.values()]
    return current


def forget(section: Section) -> None:
    section.results.pop("samples", None)
