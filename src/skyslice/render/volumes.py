"""Fields on the GPU: in slabs of rows, uploaded a little at a time, and cached within a budget."""

import weakref
from bisect import bisect_right
from collections import deque
from typing import Any, NamedTuple

import numpy as np
import wgpu

from skyslice.base import interrupts
from skyslice.base.arrays import Floats
from skyslice.base.errors import ArgumentError
from skyslice.fields import between_times, parts
from skyslice.fields import field as fields
from skyslice.fields.between_times import weights_by_step
from skyslice.fields.ensembles import Statistic
from skyslice.fields.field import Field
from skyslice.fields.grid import Window, stencil_at, whole
from skyslice.fields.parts import with_source
from skyslice.fields.paths import Columns
from skyslice.fields.source import Source, Step, source_of
from skyslice.fields.vertical import ON_LEVEL, Levels
from skyslice.fields.volume import Volume
from skyslice.render import gpu
from skyslice.render.programs import Resources
from skyslice.scene.sections import Cut, LevelCut
from skyslice.tasks.cache import Cache
from skyslice.tasks.remembering import remembered

_LOW_GROUND = 104_000, 96_000  # Pa
_LARGEST_WRITE = 4 * 2**20
_MOST_STAGED = 128 * 2**20  # written bytes are held twice until the GPU has taken them
_MOST_STAGED_ON_CPU = 12 * 2**20  # where waiting costs less than touching new memory


_first_pressures: weakref.WeakKeyDictionary[Source, float] = weakref.WeakKeyDictionary()


class Need(NamedTuple):
    """The block of a field's step that a section samples."""

    field: Field
    step: Step
    window: Window
    rest: "Need | None" = None  # all levels, if this has some

    @classmethod
    def of(cls, field: Field, step: Step, cut: Cut) -> list["Need"]:
        """All of it, so that the section can go anywhere; of a large field, just what it cuts.

        A curtain in time needs each step that it passes, and none if it passes none.
        """
        size = (
            cut.window[2:] if isinstance(cut, LevelCut) else (len(cut.lon), len(field.levels) + 1)
        )
        if max(size) > gpu.LARGEST_TEXTURE:
            raise ArgumentError(
                f"A section of {field.name} would have {size[0]}×{size[1]} points, and the limit "
                f"is {gpu.LARGEST_TEXTURE} a side. Give a smaller region= (--region)."
            )
        places = places_in_time(field, cut)
        indices = [step.time_index] if places is None else [k for k, *_ in weights_by_step(places)]
        large = field.nbytes(whole(field.grid)) * len(indices) > fields.LARGE
        if isinstance(field, Statistic) and not field.levels.flat:
            large &= isinstance(cut, LevelCut)
            field = (
                field.along(cut)
                if isinstance(cut, Columns)
                else field.at_pressure(cut.pressure or 0)
            )
        window = whole(field.grid)
        if large:
            window = (
                stencil_at(field.grid, cut.lon, cut.lat).window(field.grid)
                if isinstance(cut, Columns)
                else cut.window
            )
        if (
            isinstance(cut, Columns)
            and large
            and field.nbytes(window) * len(indices) > fields.LARGE / 2
        ):
            field = with_source(field, parts.under(field, cut))
            window = whole(field.grid)
        needs = [
            cls(field, Step(field.source, index, step.member_index), window) for index in indices
        ]
        return (
            [needs[0]._near(cut.pressure)] if isinstance(cut, LevelCut) and cut.pressure else needs
        )

    def _near(self, pressure: float) -> "Need":
        """A first picture needs a few levels. A level that then moves gets all, if they fit."""
        size = self.field.nbytes(self.window)
        if size <= parts.WORTH_PARTING:
            return self
        if (
            size <= fields.LARGE
            and _first_pressures.setdefault(self.field.source, pressure) != pressure
        ):
            return self
        if (volume := cache.find(self.key)) and volume.complete:
            return self
        rest = self if size <= fields.LARGE else None
        source = (parts.near if rest else parts.enclosing)(self.field.source, pressure)
        return (
            Need(
                with_source(self.field, source),
                self.step._replace(source=source),
                self.window,
                rest,
            )
            if source
            else self
        )

    @property
    def key(self) -> tuple[Step, Window]:
        return self.step, self.window


@remembered(16, source_of)
def places_in_time(field: Field, cut: Cut) -> Floats | None:
    """Return where among the field's times each column of a curtain lies."""
    if isinstance(cut, LevelCut) or cut.sampled_at is None or not between_times.varies(field):
        return None
    return between_times.places_in_time(field, cut.sampled_at)


class Slab(NamedTuple):
    rows: range
    resources: Resources


class GpuVolume:
    """Each slab fits one binding, and ends with the next one's first row."""

    def __init__(self, volume: Volume, levels: Levels) -> None:
        levels = volume.levels or levels
        surface = None if volume.surface_pressure is None else volume.surface_pressure[None]
        stacks = [each for each in (volume.values, surface, volume.pressure) if each is not None]
        planes, (rows, columns) = sum(map(len, stacks)), volume.values.shape[1:]
        owned = gpu.LARGEST_BINDING // (4 * columns * planes) - 1
        if owned < 1:
            raise ArgumentError("Two rows of this field do not fit in a GPU buffer. Use region=.")
        self.nbytes = 4 * planes * rows * columns
        self.flags = frozenset(["FREE"] * (volume.pressure is not None))
        self._over_low_ground = [(levels.a + levels.b * each).tolist() for each in _LOW_GROUND]
        self.slabs: list[Slab] = []
        self._writes: deque[tuple[wgpu.GPUBuffer, Floats, int]] = deque()
        cache.make_room(self.nbytes)
        self._coefficients = np.stack([levels.a, levels.b], 1).astype(np.float32)
        coefficients = gpu.get().buffer_of(self._coefficients)
        for first in range(0, rows, owned):
            own, held = range(first, min(first + owned, rows)), min(owned + 1, rows - first)
            uniform = gpu.Uniform("volume", "Slab").set(
                first_row=first,
                rows=held,
                owned_rows=len(own),
                columns=columns,
                levels=len(levels),
                has_surface=surface is not None,
                follows_terrain=levels.follows_terrain,
                first_pressure=0 if volume.pressure is None else planes - len(levels),
                is_flat=levels.flat,
                on_level=ON_LEVEL,
            )
            buffer = gpu.get().buffer(4 * planes * held * columns)
            self._queue(buffer, [stack[:, first : first + held] for stack in stacks])
            self.slabs.append(
                Slab(own, Resources(slab=uniform, values=buffer, coefficients=coefficients))
            )

    @property
    def complete(self) -> bool:
        return not self._writes

    def search_start(self, pascals: float) -> dict[str, Any]:
        """Return two levels that enclose a pressure in most columns, as sample_level takes them."""
        deep, shallow = self._over_low_ground
        last = len(deep) - 1
        upper = max(min(bisect_right(deep, pascals) - 1, last - 1), 0)
        likely = upper, min(max(bisect_right(shallow, pascals), upper + 1), last)
        a, b = self._coefficients[[*likely, 0, last]].T
        return {"likely": likely, "a": a, "b": b}

    def upload(self, most: float) -> int:
        """Write about `most` more bytes, and return how many it was."""
        written = staged = 0
        most_staged = _MOST_STAGED_ON_CPU if gpu.get().is_software else _MOST_STAGED
        while self._writes and written < most:
            interrupts.check()
            buffer, values, offset = self._writes.popleft()
            gpu.get().write(buffer, np.ascontiguousarray(values, np.float32), offset)
            written += 4 * values.size
            if written - staged > most_staged:
                gpu.get().flush()
                staged = written
        return written

    def _queue(self, buffer: wgpu.GPUBuffer, stacks: list[Floats]) -> None:
        offset, each = 0, max(_LARGEST_WRITE // (4 * stacks[0][0].size), 1)
        for part in (stack[k : k + each] for stack in stacks for k in range(0, len(stack), each)):
            self._writes.append((buffer, part, offset))
            offset += 4 * part.size


cache: Cache[GpuVolume] = Cache(budget=2 * 2**30)
gpu.evictors.append(lambda: cache.make_room(cache.budget))


def begin(need: Need) -> GpuVolume:
    """Return the volume, which may be incomplete. This waits for the field to be read."""
    return cache.find(need.key) or cache.put(
        need.key, GpuVolume(need.field.read(need.step, need.window), need.field.levels)
    )


def fetch(need: Need) -> GpuVolume:
    volume = begin(need)
    volume.upload(np.inf)
    return volume
