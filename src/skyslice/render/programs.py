"""Compiles shader variants on first use, binds resources by name, and encodes passes."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple, Protocol

import wgpu

from skyslice.render import gpu, native, wgsl
from skyslice.render.phases import Phase

Flags = frozenset[str]

_WIDEST_DISPATCH = 32_768
_ENTRIES: dict[str, dict[str, Any]] = {
    "uniform": {"buffer": {"type": "uniform"}},
    "storage": {"buffer": {"type": "read-only-storage"}},
    "storage, read_write": {"buffer": {"type": "storage"}},
    "sampler": {"sampler": {"type": "filtering"}},
    "texture_2d": {"texture": {"sample_type": "unfilterable-float"}},
    "filtered": {"texture": {"sample_type": "float"}},
    "texture_storage_2d": {"storage_texture": {"access": "write-only", "format": "r32float"}},
}


class _Group(NamedTuple):
    layout: wgpu.GPUBindGroupLayout
    bindings: tuple[wgsl.Binding, ...]


class _Program(NamedTuple):
    pipeline: Any
    groups: tuple[_Group, ...]


class Resources:
    """Buffers and textures by their names in WGSL. A shader takes those that it declares."""

    def __init__(self, **resources: Any) -> None:
        self._resources = resources
        self._groups: dict[wgpu.GPUBindGroupLayout, wgpu.GPUBindGroup] = {}

    def update(self, **resources: Any) -> "Resources":
        if not resources.items() <= self._resources.items():
            self._resources |= resources
            self._groups = {}
        return self

    def bind_group(self, group: _Group) -> wgpu.GPUBindGroup:
        if group.layout not in self._groups:
            entries = [(b.number, self._resources[b.name]) for b in group.bindings]
            self._groups[group.layout] = native.bind_group(gpu.get().device, group.layout, entries)
        return self._groups[group.layout]


NOTHING = Resources()


class _Pass:
    """Sets only the state that differs from the last call's: each call costs microseconds."""

    def __init__(self, encoder: Any) -> None:
        self._encoder = encoder
        self._program: _Program | None = None
        self._bound: dict[int, wgpu.GPUBindGroup] = {}

    def bind(self, program: _Program, groups: Sequence[Resources]) -> None:
        if program is not self._program:
            self._encoder.set_pipeline(program.pipeline)
            self._program = program
        for index, (group, resources) in enumerate(zip(program.groups, groups, strict=False)):
            if (bind_group := resources.bind_group(group)) is not self._bound.get(index):
                self._encoder.set_bind_group(index, bind_group)
                self._bound[index] = bind_group


class ComputePass(_Pass):
    def dispatch(
        self, shader: str, flags: Flags, groups: Sequence[Resources], x: int, y: int = 1
    ) -> None:
        """Run `x` by `y` workgroups, with one `Resources` for each bind group."""
        self.bind(compute_program(shader, flags), groups)
        self._encoder.dispatch(x, y)

    def for_each(self, shader: str, flags: Flags, groups: Sequence[Resources], count: int) -> None:
        """Run `count` threads in workgroups of 64, numbered by `thread_index`."""
        workgroups = math.ceil(count / 64)
        rows = math.ceil(workgroups / _WIDEST_DISPATCH)
        if rows:
            self.dispatch(shader, flags, groups, math.ceil(workgroups / rows), rows)


class RenderPass(_Pass):
    """Draws in one `phase`, with `frame` as bind group 0 and `pixels` as group 2."""

    def __init__(self, encoder: native.RenderEncoder, frame: Resources) -> None:
        super().__init__(encoder)
        self._frame = frame
        self.phase, self.pixels = Phase.SURFACE, NOTHING
        encoder.set_indices(gpu.get().quad_indices)

    def strips(
        self, shader: str, flags: Flags, own: Resources, vertices: int, instances: int = 1
    ) -> None:
        self._use(shader, flags, own, "triangle-strip")
        self._encoder.draw(vertices, instances)

    def quads(self, shader: str, flags: Flags, own: Resources, count: int) -> None:
        """Draw at least `count` quads of four vertices, in instances of `quads_per_instance`."""
        if count:
            self._use(shader, flags, own, "triangle-list")
            each = quads_per_instance(count)
            self._encoder.draw_indexed(6 * each, math.ceil(count / each))

    def limit_to(self, left: int, top: int, right: int, bottom: int) -> None:
        self._encoder.set_scissor(left, top, right - left, bottom - top)

    def _use(self, shader: str, flags: Flags, own: Resources, topology: str) -> None:
        program = render_program(shader, flags, self.phase, topology)
        self.bind(program, (self._frame, own, self.pixels))
        gpu.get().stats.draw_calls += 1


class Drawable(Protocol):
    def draw(self, render: RenderPass) -> None: ...


class Commands:
    """Passes that are submitted together."""

    def __init__(self) -> None:
        self.encoder = native.Encoder(gpu.get().device)

    @contextmanager
    def compute(self) -> Iterator[ComputePass]:
        encoder = native.ComputeEncoder(self.encoder)
        yield ComputePass(encoder)
        encoder.end()

    @contextmanager
    def render(
        self,
        frame: Resources,
        color: wgpu.GPUTextureView,
        depth: wgpu.GPUTextureView,
        clear: Sequence[float] | None,
        fresh_depth: bool | None = None,
    ) -> Iterator[RenderPass]:
        """Draw onto what `color` and `depth` hold, or `clear` them; `fresh_depth` overrules."""
        fresh_depth = clear is not None if fresh_depth is None else fresh_depth
        encoder = native.RenderEncoder(self.encoder, color, depth, clear, fresh_depth)
        yield RenderPass(encoder, frame)
        encoder.end()

    def submit(self) -> None:
        gpu.get().submit(self.encoder)


def quads_per_instance(count: int) -> int:
    """An instance a quad would leave most of each wave of vertex threads idle."""
    return math.ceil(count / math.ceil(count / gpu.QUADS_PER_INSTANCE)) if count else 1


@cache
def _group(bindings: tuple[wgsl.Binding, ...], stages: int) -> _Group:
    filtered = any(binding.kind == "sampler" for binding in bindings)
    kinds = ("filtered" if filtered and b.kind == "texture_2d" else b.kind for b in bindings)
    entries: Any = [
        {"binding": binding.number, "visibility": stages, **_ENTRIES[kind]}
        for binding, kind in zip(bindings, kinds, strict=True)
    ]
    return _Group(gpu.get().device.create_bind_group_layout(entries=entries), bindings)


def _compile(shader: str, flags: Flags, stages: int) -> tuple[Any, Any, tuple[_Group, ...]]:
    device, code = gpu.get().device, wgsl.source(shader, flags | gpu.get().flags)
    declared = wgsl.bindings(code)
    groups = tuple(
        _group(tuple(b for b in declared if b.group == index), stages)
        for index in range(max(b.group for b in declared) + 1)
    )
    layout = device.create_pipeline_layout(bind_group_layouts=[group.layout for group in groups])
    return device.create_shader_module(label=shader, code=code), layout, groups


@cache
def compute_program(shader: str, flags: Flags) -> _Program:
    module, layout, groups = _compile(shader, flags, wgpu.ShaderStage.COMPUTE)
    return _Program(
        gpu.get().device.create_compute_pipeline(layout=layout, compute={"module": module}), groups
    )


def _pipeline(shader: str, flags: Flags, target: Any, depth: Any, topology: Any) -> _Program:
    module, layout, groups = _compile(
        shader, flags, wgpu.ShaderStage.VERTEX | wgpu.ShaderStage.FRAGMENT
    )
    pipeline = gpu.get().device.create_render_pipeline(
        layout=layout,
        vertex={"module": module},
        primitive={"topology": topology},
        depth_stencil=depth,
        fragment={"module": module, "targets": [target]},
    )
    return _Program(pipeline, groups)


@cache
def render_program(shader: str, flags: Flags, phase: Phase, topology: str) -> _Program:
    return _pipeline(
        shader, flags | phase.flags, phase.color_target(), phase.depth_state(), topology
    )
