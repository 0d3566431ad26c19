"""The blocks of a field that must be read for a cut."""

from collections.abc import Callable
from typing import NamedTuple

from skyslice.base.arrays import Floats
from skyslice.fields import between_times, parts
from skyslice.fields import field as fields
from skyslice.fields.cuts import Cut, Sampling
from skyslice.fields.ensembles import Statistic
from skyslice.fields.field import Field, StatisticField, SurfacePressure
from skyslice.fields.grid import Cells, Window, whole
from skyslice.fields.member_surfaces import on_surface
from skyslice.fields.parts import with_source
from skyslice.fields.paths import Columns
from skyslice.fields.source import Source, Step, source_of
from skyslice.tasks import requests
from skyslice.tasks.remembering import remembered

Key = tuple[Step, Window]

_BYTES_A_PRESSURE = 2**28


class Block(NamedTuple):
    """A window of one step of a field.

    The field may stand in for the one that is cut, with only the levels or columns that are needed.
    """

    field: Field
    step: Step
    window: Window
    rest: "Block | None" = None  # all levels, if this has only some and all are worth reading next

    @property
    def key(self) -> Key:
        """What caches know it by."""
        return self.step, self.window


def _is_on_host(key: Key) -> bool:
    return requests.cache.find(key) is not None


def blocks_of(sampling: Sampling, is_held: Callable[[Key], bool] = _is_on_host) -> list[Block]:
    """Return the blocks that a sampling reads, or none if it lies outside the field's times.

    A block is the whole volume, so that the cut can move anywhere. Of a large field it is just what
    the cut meets. A curtain has one for each step that it passes, in order, and a wind on a path
    has those of its parts. A surface's pressure has that of the field which says where it lies.
    `is_held` tells whether a block is at hand, with no need to read it.
    """
    field, cut, step, components = sampling
    if components:
        of_each = [blocks_of(component, is_held) for component in components]
        return [block for blocks in of_each for block in blocks] if all(of_each) else []
    if cut.on and type(field) is SurfacePressure:
        field, step = cut.on.field, cut.on.step
    elif (
        cut.on and cut.on.step and step and type(field) is StatisticField and not field.levels.flat
    ):
        field = with_source(field, on_surface(field, cut.on))
        step = step._replace(source=field.source)
    if step is None or (cut.on and cut.on.step is None):
        return []
    if isinstance(cut.places, Columns):
        return _blocks_under(field, cut, cut.places, step)
    return [_block_over(field, cut.places, cut.pressure, step, is_held)]


def places_in_time(field: Field, cut: Cut) -> Floats | None:
    """Return where among the field's times each column of a curtain lies; None for other cuts."""
    if isinstance(cut.places, Columns) and cut.places.sampled_at is not None:
        return _places_in_time(field, cut.places)
    return None


@remembered(16, source_of)
def _places_in_time(field: Field, columns: Columns) -> Floats | None:
    if columns.sampled_at is None or not between_times.varies(field):
        return None
    return between_times.places_in_time(field, columns.sampled_at)


@remembered(1)
def _whole_volume(source: Source) -> tuple[Window, int]:
    """Return the window and the bytes of one step."""
    window = whole(source.grid)
    return window, source.nbytes(window)


def _blocks_under(field: Field, cut: Cut, columns: Columns, step: Step) -> list[Block]:
    """Return the blocks for the columns of a path."""
    indices, count = [step.time_index], 1
    if columns.sampled_at is not None and (places := places_in_time(field, cut)) is not None:
        indices = [index for index, _, _ in between_times.weights_by_step(places)]
        count = len(indices)
    if not count:
        return []
    window, size = _whole_volume(field.source)
    if isinstance(field, Statistic) and not field.levels.flat:
        field = field.along(columns, cut.pressure)
        window = whole(field.grid)
    elif size * count > fields.LARGE:
        window = field.grid.weights_at(columns.lon, columns.lat).window(field.grid)
        if field.nbytes(window) * count > fields.LARGE / 2:
            field = with_source(field, parts.under(field, columns))
            window = whole(field.grid)
    return [Block(field, Step(field.source, index, step.member_index), window) for index in indices]


def _block_over(
    field: Field, shown: Window, pressure: float | None, step: Step, is_held: Callable[[Key], bool]
) -> Block:
    """Return the block for a window of the grid."""
    window, size = _whole_volume(field.source)
    if size > fields.LARGE or type(shown) is Cells:
        window, size = shown, field.nbytes(shown)
    if pressure is not None and isinstance(field, Statistic) and not field.levels.flat:
        field = field.at_pressure(pressure)
        return Block(field, step._replace(source=field.source), window)
    block = Block(field, step, window)
    if pressure is None or size <= parts.WORTH_PARTING:
        return block
    return _near(block, size, pressure, is_held)


def _near(block: Block, size: int, pressure: float, is_held: Callable[[Key], bool]) -> Block:
    """Narrow a block to the levels round a pressure or a height: all that a first picture needs.

    A level that goes on moving gets all levels, if their `size` fits in memory. The larger it is,
    the more pressures are read alone first, so that a few maps never wait for it.
    """
    source, fits = block.field.source, size <= fields.LARGE
    if fits and pressure not in (known := source.first_pressures):
        if known[size // _BYTES_A_PRESSURE :]:
            return block
        source.first_pressures = (*known, pressure)
    if is_held(block.key):
        return block
    part = parts.near(source, pressure) if fits else parts.enclosing(source, pressure)
    if part is None:
        return block
    field, step = with_source(block.field, part), block.step._replace(source=part)
    return Block(field, step, block.window, block if fits else None)
