"""Draws land and sea, with their coasts, borders and graticule."""

from functools import lru_cache

import numpy as np
import wgpu

from skyslice.base.arrays import Floats
from skyslice.base.geodesy import RADII
from skyslice.fields.grid import Region
from skyslice.io import natural_earth
from skyslice.render import gpu
from skyslice.render.polylines import LineSet, PolylineCache
from skyslice.render.programs import RenderPass, Resources
from skyslice.scene import basemap, projected
from skyslice.scene.camera import View
from skyslice.scene.colors import Theme
from skyslice.scene.layouts import GlobeLayout, Layout, MapLayout, ProjectedLayout, smallest_pixel
from skyslice.tasks.memo import Memo


class GroundRenderer:
    def __init__(self) -> None:
        self.lines: list[LineSet] = []
        self._laid: Memo[None] = Memo("laid the ground")
        self._polylines = PolylineCache()
        self._uniform = gpu.Uniform("ground", "Ground")
        self._resources = Resources(
            ground=self._uniform.buffer, smooth_sampler=gpu.get().smooth_sampler
        )
        self._flags: frozenset[str] = frozenset()

    def prepare(self, layout: Layout, theme: Theme, view: View, geography: bool) -> None:
        layout = layout.ground
        self._laid.get(
            lambda: self._lay(layout, theme, geography), world=layout, look=(theme, geography)
        )
        self._polylines.next_frame()
        lines = basemap.ground_lines(layout, theme) if geography else []
        opacity = _line_opacity(view) if isinstance(layout, GlobeLayout) else 1.0
        pixel = smallest_pixel(layout, view, 0)
        held = [self._polylines.get(line, view.pixel_ratio, 0, opacity, pixel) for line in lines]
        self.lines = held if opacity else []

    def _lay(self, layout: Layout, theme: Theme, geography: bool) -> None:
        flat = not isinstance(layout, GlobeLayout)
        mask, (first, last) = (
            _projected_mask(layout) if isinstance(layout, ProjectedLayout) else _lonlat_mask(layout)
        )
        bounds = (
            (first, last) if isinstance(layout, GlobeLayout) else layout.bounds.corners[[0, -1], :2]
        )
        self._uniform.set(
            sea=theme.sea,
            land=theme.land if geography else theme.sea,
            bounds=np.ravel(bounds),
            mask_from_place=np.append(1 / (last - first), -first / (last - first)),
            radii=RADII,
        )
        self._resources.update(mask=mask)
        self._flags = frozenset(["OWN_DEPTH", "MAP" if flat else "GLOBE"])

    def draw(self, render: RenderPass) -> None:
        render.strips("ground", self._flags, self._resources, 3)


def _line_opacity(view: View) -> float:
    """Lines fade from a distant Earth, which they would cover."""
    distance = max(float(np.linalg.norm(view.eye)), 1) if view.perspective else 1
    radius = RADII[0] * view.focal / distance / view.pixel_ratio
    return round(float(np.interp(radius, (40, 220), (0, 1))), 2)


def _lonlat_mask(layout: Layout) -> tuple[wgpu.GPUTextureView, Floats]:
    """Return the mask, and its first and last corner: on the map, or in radians."""
    mask, box = _land_mask(basemap.ground_region(layout))
    if isinstance(layout, MapLayout):
        return mask, layout.position(box[:2], box[2:])[:, :2]
    return mask, np.radians([box[::2], box[1::2]])


@lru_cache(maxsize=2)
def _projected_mask(layout: ProjectedLayout) -> tuple[wgpu.GPUTextureView, Floats]:
    rows, columns = shape = projected.shape_for(layout.bounds, projected.USUAL_POINTS)
    lon, lat = projected.raster(layout, layout.bounds, shape)
    texture = gpu.get().texture((columns, rows), "rg8unorm", "COPY_DST")
    off_map = np.isnan(lon) * np.uint8(255)
    gpu.get().write_texture(texture, np.stack([natural_earth.land_at(lon, lat), off_map], axis=-1))
    half_texel = np.divide(layout.bounds.size, (columns - 1, rows - 1)) / 2
    return texture, layout.bounds.corners[[0, -1], :2] + np.outer([-1, 1], half_texel)


@lru_cache(maxsize=4)
def _land_mask(region: Region) -> tuple[wgpu.GPUTextureView, Region]:
    shares, box = natural_earth.land(region)
    texture = gpu.get().texture(shares.shape[::-1], "r8unorm", "COPY_DST")
    gpu.get().write_texture(texture, shares)
    return texture, box
