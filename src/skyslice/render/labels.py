"""Writes values along a section's contours, and marks its highs and lows.

Places are found and chosen by compute passes, so dragging a section reads nothing back for them.
They are chosen for the gaze, which keeps them still while the camera moves a little.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import wgpu

from skyslice.base.arrays import Floats
from skyslice.render import gpu, wgsl
from skyslice.render.batch import batched
from skyslice.render.phases import Phase
from skyslice.render.programs import RenderPass, Resources
from skyslice.render.surfaces import Surface
from skyslice.render.targets import FrameUniform, Tile
from skyslice.scene.colors import Color
from skyslice.scene.gaze import Gaze
from skyslice.scene.lattices import Lattice, Tiling, tiling
from skyslice.scene.layouts import Layout
from skyslice.scene.seams import Seams
from skyslice.scene.text import Font
from skyslice.tasks.memo import Memo

MOST_LEVELS = 64  # of one set, that get labels

_MOST_LABELS = 256  # as in the shader
_OVERSAMPLING = 2
_LABEL = wgsl.struct_dtype("label", "Label")


class Word(NamedTuple):
    text: str
    color: Color
    heading: str = ""  # H or L, above it


class LabelledSet(NamedTuple):
    surface: Surface
    levels: tuple[float, ...]  # in the field's own units
    words: tuple[Word, ...]


@dataclass(frozen=True, eq=False)
class Marks:
    """Labels whose places are known. They go before all others."""

    ground: Floats
    words: tuple[Word, ...]


class LabelRenderer:
    def __init__(self) -> None:
        self._uniform = gpu.Uniform("label", "Labelling")
        self._chosen = gpu.get().buffer(_MOST_LABELS * _LABEL.itemsize)
        self._resources = Resources(
            labelling=self._uniform.buffer,
            chosen=self._chosen,
            smooth_sampler=gpu.get().smooth_sampler,
        )
        self._buffers: dict[str, Any] = {}
        self._sets: list[tuple[gpu.Uniform, Resources]] = []
        self._gaze_frame = FrameUniform()
        self._worded: Memo[dict[str, Any]] = Memo("rasterised labels")
        self._looked: Memo[None] = Memo("rounded off the view")
        self._seams: wgpu.GPUBuffer | None = None
        self._seamed: Memo[None] = Memo("stored seams")
        self._nominated: Memo[object] = Memo("nominated labels")
        self._picked: Memo[None] = Memo("chose labels")

    def prepare(
        self,
        sets: list[LabelledSet],
        marks: Marks,
        lattice: Lattice,
        seams: Seams,
        gaze: Gaze,
        layout: Layout,
        height: float,
        size: float,
        pixel_ratio: float,
    ) -> None:
        """`size` is that of the text, in logical pixels."""
        words = tuple(word for each in (marks.words, *(s.words for s in sets)) for word in each)
        tilings = [tiling(each.surface.sheet, lattice) for each in sets]
        count = len(marks.words) + sum(
            math.prod(t.counts) * len(s.levels) for t, s in zip(tilings, sets, strict=True)
        )
        atlas = self._worded.get(
            lambda: _atlas(words, size, pixel_ratio), words=words, size=(size, pixel_ratio)
        )
        self._resources.update(**atlas)
        self._uniform.set(
            height=height,
            candidates=count,
            seams=len(seams.segments),
            pixel_ratio=pixel_ratio,
            halo=_halo(words[-1].color),
        )
        self._seamed.get(lambda: self._hold(seams), seams=seams)
        self._looked.get(lambda: self._look(gaze, layout), gaze=gaze, world=layout)
        nominated = self._nominated.get(
            lambda: self._nominate(sets, marks, tilings, count),
            sets=[(each.surface.version, each.levels) for each in sets],
            marks=marks,
            tiles=tilings,
        )
        flags, groups = (
            sets[0].surface.flags if sets else frozenset[str](),
            (self._gaze_frame.resources, self._resources),
        )
        self._picked.get(
            lambda: batched().dispatch("label_choose", flags, groups, 1),
            candidates=nominated,
            seams=seams,
            gaze=gaze,
            words=(words, size),
        )

    def erase(self, render: RenderPass) -> None:
        render.phase = Phase.SURFACE
        render.strips("label_draw", frozenset(["ERASE"]), self._resources, 4, _MOST_LABELS)

    def draw(self, render: RenderPass) -> None:
        render.phase = Phase.DECAL
        render.strips("label_draw", frozenset(), self._resources, 4, _MOST_LABELS)

    def _look(self, gaze: Gaze, layout: Layout) -> None:
        self._gaze_frame.set_world(layout)
        self._gaze_frame.set_view(gaze.view, Tile(0, 0, *gaze.size), 1)

    def _hold(self, seams: Seams) -> None:
        table = np.zeros(len(seams.segments), wgsl.struct_dtype("label_choose", "Seam"))
        table["first"], table["last"] = seams.segments.swapaxes(0, 1)
        self._seams = gpu.get().grown(self._seams, table.nbytes + table.itemsize)
        gpu.get().write(self._seams, table)
        self._resources.update(seams=self._seams)

    def _nominate(
        self, sets: list[LabelledSet], marks: Marks, tilings: list[Tiling], count: int
    ) -> object:
        device, first_word = gpu.get(), len(marks.words)
        self._buffers = {
            n: device.grown(self._buffers.get(n), _LABEL.itemsize * (count + 1))
            for n in ("candidates", "seen")
        }
        self._resources.update(**self._buffers)
        given = np.zeros(first_word, _LABEL)
        given["position"], given["word"] = marks.ground, np.arange(first_word)
        given["score"] = np.linspace(2, 1, first_word)
        device.write(self._buffers["candidates"], given)
        self._sets += [
            (gpu.Uniform("label_nominate", "Nominating"), Resources())
            for _ in sets[len(self._sets) :]
        ]
        first = first_word
        for (surface, levels, _), tiles, (uniform, own) in zip(
            sets, tilings, self._sets, strict=False
        ):
            job = uniform.set(**tiles._asdict(), first_candidate=first, first_word=first_word)
            own.update(**surface.resources, **self._buffers, nominating=job, levels=_levels(levels))
            if number := math.prod(tiles.counts):
                groups = self._gaze_frame.resources, own
                batched().dispatch(
                    "label_nominate", surface.flags, groups, math.ceil(number / 64), len(levels)
                )
            first, first_word = first + number * len(levels), first_word + len(levels)
        return object()


def _halo(color: Color) -> Color:
    return (1, 1, 1, 0.5) if sum(color[:3]) < 2.2 else (0, 0, 0, 0.5)


@lru_cache(maxsize=16)
def _levels(levels: tuple[float, ...]) -> wgpu.GPUBuffer:
    return gpu.get().buffer_of(np.array(levels, np.float32))


@lru_cache(maxsize=16)
def _atlas(words: tuple[Word, ...], size: float, pixel_ratio: float) -> dict[str, Any]:
    """Return the words in columns of one texture, and the table that says where."""
    scale = _OVERSAMPLING if pixel_ratio * size < 30 else 1
    font = Font(round(size * pixel_ratio * scale), halo=True)
    pictures = [_picture(word.text, word.heading, font) for word in words]
    sizes = np.array([picture.shape[1::-1] for picture in pictures])
    cell = sizes.max(axis=0) + 1
    across = math.ceil(len(words) / (gpu.LARGEST_TEXTURE // cell[1]))
    corners = np.stack(np.divmod(np.arange(len(words)), across)[::-1], axis=1) * cell
    whole = corners.max(axis=0) + cell
    texels = np.zeros((*whole[::-1], 2), np.uint8)
    for (x, y), picture in zip(corners, pictures, strict=True):
        texels[y : y + len(picture), x : x + picture.shape[1]] = picture
    table = np.zeros(len(words), wgsl.struct_dtype("label", "Word"))
    table["color"], table["corner"], table["extent"] = (
        [w.color for w in words],
        corners / whole,
        sizes / whole,
    )
    table["half"] = sizes / (2 * scale * pixel_ratio)
    table["half_ink"] = table["half"] - np.array(
        [font.padding, font.padding + 0.15 * font.size]
    ) / (scale * pixel_ratio)
    texture = gpu.get().texture(tuple(whole.tolist()), "rg8unorm", "COPY_DST")
    gpu.get().write_texture(texture, texels)
    return {"atlas": texture, "words": gpu.get().buffer_of(table)}


@lru_cache(maxsize=1024)
def _picture(text: str, heading: str, font: Font) -> Any:
    if not heading:
        return font.rasterise(text)
    large = Font(2 * font.size, bold=True, halo=True)
    letter, value = large.rasterise(heading)[large.padding : -large.padding], font.rasterise(text)
    width = max(letter.shape[1], value.shape[1])
    # The letter stands on the place itself, so there is as much room above it as below.
    rows = [
        np.pad(p, ((0, 0), ((width - p.shape[1]) // 2, (width - p.shape[1] + 1) // 2), (0, 0)))
        for p in (letter, value[font.padding :])
    ]
    return np.concatenate([np.zeros_like(rows[1]), *rows])
