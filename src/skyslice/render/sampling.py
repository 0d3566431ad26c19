"""Fields on the GPU, and the textures into which sections sample them."""

import math
import weakref
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from skyslice.arrays import Floats
from skyslice.errors import ArgumentError
from skyslice.fields.field import Field, Step
from skyslice.fields.grid import stencil_at
from skyslice.fields.vertical import ON_LEVEL
from skyslice.pipeline.cache import Cache
from skyslice.pipeline.memo import Memo
from skyslice.render import gpu, wgsl
from skyslice.render.programs import NOTHING, Commands, Resources
from skyslice.scene.paths import Columns
from skyslice.scene.section_styles import Range
from skyslice.scene.sections import Cut, LevelCut, Section

_RANGE_ROWS = 32  # of workgroups, that search for the extremes


class _Slab(NamedTuple):
    rows: range
    resources: Resources


@dataclass(frozen=True)
class _GpuVolume:
    """A field in slabs of rows. Each fits one binding, and ends with the next one's first row."""

    slabs: list[_Slab]
    nbytes: int


_volumes: Cache[_GpuVolume] = Cache(budget=2 * 2**30)


def _upload(field: Field, step: Step) -> _GpuVolume:
    device, volume, levels = gpu.get(), field.read(step), field.levels
    planes = [
        *volume.values,
        *([] if volume.surface_pressure is None else [volume.surface_pressure]),
    ]
    rows, columns = field.grid.shape
    owned = gpu.LARGEST_BINDING // (4 * columns * len(planes)) - 1
    if owned < 1:
        raise ArgumentError(
            f"Two rows of {field.name} do not fit in a GPU buffer. Open a subset of it."
        )
    coefficients = device.buffer_of(np.stack([levels.a, levels.b], axis=1).astype(np.float32))
    slabs = []
    for first in range(0, rows, owned):
        stored = np.stack([plane[first : first + owned + 1] for plane in planes], dtype=np.float32)
        own = range(first, min(first + owned, rows))
        uniform = gpu.Uniform("volume", "Slab").set(
            first_row=first,
            rows=stored.shape[1],
            owned_rows=len(own),
            columns=columns,
            levels=len(levels),
            has_surface=volume.surface_pressure is not None,
            follows_terrain=levels.follows_terrain,
            on_level=ON_LEVEL,
        )
        slabs.append(
            _Slab(
                own,
                Resources(slab=uniform, values=device.buffer_of(stored), coefficients=coefficients),
            )
        )
        device.flush()
    return _GpuVolume(slabs, 4 * rows * columns * len(planes))


class Samples:
    """One field of one section, sampled again only when its step or its cut changes.

    `version` is a new object after each sampling. A vertical section has `pressures` too.
    """

    def __init__(self) -> None:
        self.version = object()
        self.size = (0, 0)
        self.is_wall = False
        self.textures: dict[str, object] = {}
        self._volume: _GpuVolume | None = None  # held, so that the cache cannot drop what is in use
        self._step: Step | None = None
        self._cut = gpu.Uniform("sample_level", "Cut")
        self._search = gpu.Uniform("sample_range", "Search")
        self._extremes = gpu.get().buffer(8 * 64 * _RANGE_ROWS)
        self._resources = Resources(extremes=self._extremes)
        self._sampled: Memo[None] = Memo("resampled")
        self._range: Memo[Range | None] = Memo("searched for extremes")

    def update(self, field: Field, step: Step, cut: Cut) -> bool:
        """Return whether it had to sample."""
        before = self.version
        self._sampled.get(lambda: self._sample(field, step, cut), step=step, place=cut)
        return self.version is not before

    def read(self, name: str) -> Floats:
        """Read back "samples" or "pressures"."""
        return gpu.get().read_texture(self.textures[name], np.float32)

    def range(self, top: float) -> Range | None:
        """Return the extremes of what is shown under `top` hPa, or None if all is missing."""
        return self._range.get(
            lambda: self._find_range(top), samples=self.version, top=self.is_wall and top
        )

    def _sample(self, field: Field, step: Step, cut: Cut) -> None:
        self.is_wall = isinstance(cut, Columns)
        if isinstance(cut, LevelCut):
            self._resize(field, cut.window.columns, cut.window.rows)
        else:
            self._resize(field, len(cut.lon), len(field.levels))
        if step != self._step or self._volume is None:
            self._volume = None
            self._volume, self._step = _volumes.get(step, lambda: _upload(field, step)), step
        across, commands = math.ceil(self.size[0] / 64), Commands()
        with commands.compute() as compute:
            if isinstance(cut, LevelCut):
                first_column, first_row, _, rows = cut.window
                uniform = self._cut.set(
                    pressure=100 * cut.pressure, first_column=first_column, first_row=first_row
                )
                own = self._resources.update(cut=uniform)
                for slab in self._volume.slabs:
                    if slab.rows.start < first_row + rows and first_row < slab.rows.stop:
                        compute.dispatch(
                            "sample_level",
                            frozenset(),
                            (slab.resources, own),
                            across,
                            len(slab.rows),
                        )
            else:
                own = self._resources.update(path=gpu.get().buffer_of(_path_table(field, cut)))
                for slab in self._volume.slabs:
                    compute.dispatch(
                        "sample_wall", frozenset(), (slab.resources, own), across, self.size[1] + 1
                    )
        commands.submit()
        self.version = object()

    def _resize(self, field: Field, width: int, height: int) -> None:
        if max(width, height + self.is_wall) > gpu.LARGEST_TEXTURE:
            raise ArgumentError(
                f"A section of {field.name} would have {width}×{height} points, and the limit is "
                f"{gpu.LARGEST_TEXTURE} a side. Give a smaller region=."
            )
        if (width, height) != self.size:
            sizes = {"samples": (width, height)} | (
                {"pressures": (width, height + 1)} if self.is_wall else {}
            )
            self.textures = {
                name: gpu.get().texture(size, "r32float", "STORAGE_BINDING|COPY_SRC")
                for name, size in sizes.items()
            }
            self._resources.update(**self.textures)
            self.size = width, height

    def _find_range(self, top: float) -> Range | None:
        own, commands = self._resources.update(search=self._search.set(top=100 * top)), Commands()
        with commands.compute() as compute:
            compute.dispatch(
                "sample_range", frozenset(["WALL"] * self.is_wall), (NOTHING, own), 1, _RANGE_ROWS
            )
        lows, highs = (
            commands.submit_and_read(self._extremes, np.float32, 2 * 64 * _RANGE_ROWS)
            .reshape(-1, 2)
            .T
        )
        return (float(lows.min()), float(highs.max())) if lows.min() <= highs.max() else None


def _path_table(field: Field, columns: Columns) -> np.ndarray:
    stencil = stencil_at(field.grid, columns.lon, columns.lat)
    table = np.zeros(len(columns.lon), wgsl.struct_dtype("sample_wall", "Column"))
    table["columns"], table["rows"] = stencil.columns.T, stencil.rows.T
    table["weights"] = np.stack([stencil.across, stencil.upward], axis=1)
    return table


_samples_of: weakref.WeakKeyDictionary[Section, dict[Field, Samples]] = weakref.WeakKeyDictionary()


def sample(section: Section, steps: dict[Field, Step | None]) -> dict[Field, Samples]:
    """Bring a section's samples up to date. Fields with no step at this time are left out."""
    held = _samples_of.get(section, {})
    spare = [samples for field, samples in held.items() if field not in steps]
    _samples_of[section] = held = {
        field: held.get(field) or _take(spare, step) for field, step in steps.items()
    }
    current = {field: step for field, step in steps.items() if step is not None}
    resampled = [
        held[field].update(field, step, section.cut(field)) for field, step in current.items()
    ]
    gpu.get().stats.sections_sampled += any(resampled)
    return {field: held[field] for field in current}


def forget(section: Section) -> None:
    _samples_of.pop(section, None)


def _take(spare: list[Samples], step: Step | None) -> Samples:
    """Pinning a field to the step that it was at makes a new field, but needs no new samples."""
    for samples in spare:
        if samples._step == step:
            spare.remove(samples)
            return samples
    return Samples()
