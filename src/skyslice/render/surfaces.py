"""One field's samples, placed in the world."""

import math
from dataclasses import replace
from functools import lru_cache
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
import wgpu

from skyslice.fields import poles
from skyslice.fields.field import Field
from skyslice.fields.grid import Grid, Window
from skyslice.fields.paths import Columns
from skyslice.fields.vertical import HIGHEST_PRESSURE
from skyslice.render import gpu
from skyslice.render.batch import batched
from skyslice.render.programs import NOTHING, Flags, Resources
from skyslice.render.sampling import Samples, sample_texture, stencil_buffer
from skyslice.scene.lattices import Lattice, on_sheet
from skyslice.scene.layouts import Layout
from skyslice.scene.sections import Cut, LevelCut
from skyslice.scene.sheets import Sheet, level_sheet, wall_sheet
from skyslice.tasks.memo import Memo
from skyslice.tasks.remembering import remembered

_HEIGHT_TABLE = np.linspace(math.log(100 * HIGHEST_PRESSURE), math.log(0.01), 512)  # ln Pa


class Mesh:
    """A sheet on the GPU. Fields on one grid share it."""

    def __init__(self, sheet: Sheet) -> None:
        nodes = sheet.nodes.reshape(-1, 3)
        off_map = np.isnan(nodes[:, 0])
        last_shown = np.maximum.accumulate(
            np.where(off_map, off_map.argmin(), np.arange(len(nodes)))
        )
        stored = np.column_stack([np.nan_to_num(nodes[last_shown]), off_map])
        self.nodes = gpu.get().buffer_of(stored.astype(np.float32))
        self.stencils = stencil_buffer(sheet.warp) if sheet.warp else None
        self.sheet = replace(sheet, warp=None)  # tens of megabytes, and caches keep sheets as keys


class Surface:
    """`version` changes with the samples and with their place."""

    def __init__(self) -> None:
        self.sheet: Sheet
        self.samples: Samples
        self.version: object = None
        self.flags: Flags = frozenset()
        self.resources: dict[str, Any] = {}  # what sheet.wgsl binds
        self.rows = 0  # of cells, from the first that is not above the top
        self._uniform = gpu.Uniform("sheet", "Sheet")
        self._placed: Memo[None] = Memo("placed a section")
        self._warped: Memo[wgpu.GPUTextureView] = Memo("made a texture to warp into")

    def place(self, field: Field, cut: Cut, samples: Samples, layout: Layout) -> None:
        self._placed.get(
            lambda: self._place(field, cut, samples, layout), samples=samples.version, world=layout
        )

    def style(self, **members: Any) -> None:
        """Set what only the fill needs."""
        self._uniform.set(**members)

    def spots(self, lattice: Lattice) -> wgpu.GPUBuffer:
        """Return a lattice's points as placing.wgsl takes them."""
        return _spots(self.sheet, lattice, poles.polar_latitude(self._grid, poles.SPOILT))

    def _place(self, field: Field, cut: Cut, samples: Samples, layout: Layout) -> None:
        levels, first_row = field.levels, 0
        if isinstance(cut, LevelCut):
            mesh = _level_mesh(field.grid, cut.window, layout.ground)
        else:
            mesh = _wall_mesh(cut, len(levels), layout)
            lowest = levels.a + levels.b * 100 * HIGHEST_PRESSURE
            first_row = 0 if levels.free else int(np.sum(lowest[1:] < 100 * layout.top))
        self.sheet, self.samples, self.version = mesh.sheet, samples, object()
        self._grid = field.grid
        self._mesh = mesh  # held, and so in use
        self.flags, self.rows = (
            frozenset(["WALL"] * samples.is_wall),
            mesh.sheet.cells[1] - first_row,
        )
        textures = {"samples": self._warp(mesh, samples)} if mesh.stencils else samples.textures
        uniform = self._uniform.set(
            cells=mesh.sheet.cells,
            step=mesh.sheet.step,
            nodes=mesh.sheet.nodes.shape[1::-1],
            columns=textures["samples"].texture.size[0],
            first_column=mesh.sheet.first_column,
            first_row=first_row,
            top=layout.height_of_pressure(layout.top),
        )
        self.resources = {
            "sheet": uniform,
            "mesh": mesh.nodes,
            "heights": _height_table(layout),
            **textures,
        }

    def _warp(self, mesh: Mesh, samples: Samples) -> wgpu.GPUTextureView:
        width, height = size = mesh.sheet.cells[0] + 1, mesh.sheet.cells[1] + 1
        target = self._warped.get(lambda: sample_texture(size), size=size)
        own = Resources(
            stencils=mesh.stencils, original=samples.textures["samples"], samples=target
        )
        batched().dispatch("warp", frozenset(), (NOTHING, own), math.ceil(width / 64), height)
        return target


@remembered(1)
def _meshes_in_use_on(grid: Grid) -> WeakValueDictionary[tuple[Window, Layout], Mesh]:
    return WeakValueDictionary()


@remembered(1)
def _level_mesh(grid: Grid, window: Window, layout: Layout) -> Mesh:
    """A warped one takes tens of megabytes, so only a grid's latest outlives its surfaces."""
    in_use = _meshes_in_use_on(grid)
    if not (mesh := in_use.get((window, layout))):
        in_use[window, layout] = mesh = Mesh(level_sheet(grid, window, layout))
    return mesh


@lru_cache(maxsize=12)
def _wall_mesh(columns: Columns, levels: int, layout: Layout) -> Mesh:
    return Mesh(wall_sheet(columns, levels, layout))


@remembered(8)
def _spots(sheet: Sheet, lattice: Lattice, polar_latitude: float) -> wgpu.GPUBuffer:
    places = on_sheet(lattice, sheet)
    places[np.abs(lattice.lat) > polar_latitude] = np.nan
    return gpu.get().buffer_of(np.nan_to_num(places, nan=-1e6).astype(np.float32))


@lru_cache(maxsize=8)
def _height_table(layout: Layout) -> wgpu.GPUBuffer:
    heights = layout.height_of_pressure(np.exp(_HEIGHT_TABLE) / 100)
    head = _HEIGHT_TABLE[0], 1 / (_HEIGHT_TABLE[1] - _HEIGHT_TABLE[0])
    return gpu.get().buffer_of(np.append(head, heights).astype(np.float32))
