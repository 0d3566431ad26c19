"""The order in which a frame's prepared renderers draw."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from skyslice.render import gpu
from skyslice.render.batch import batched
from skyslice.render.glyphs import GlyphSet
from skyslice.render.ground import GroundRenderer
from skyslice.render.labels import LabelRenderer
from skyslice.render.phases import Phase
from skyslice.render.plan import PlanRenderer
from skyslice.render.polylines import LineSet
from skyslice.render.programs import Commands, Drawable, RenderPass, Resources
from skyslice.render.sections import SectionRenderer
from skyslice.render.targets import Targets, Tile
from skyslice.scene.colors import Color

if TYPE_CHECKING:
    from skyslice.render.chains import ChainRenderer


@dataclass(frozen=True)
class Contents:
    ground: GroundRenderer | None
    sections: list[SectionRenderer]
    decals: list[LineSet]  # lines on and round the sections, which labels break
    glyphs: list[LineSet | GlyphSet]
    labels: list[LabelRenderer]
    chains: list["ChainRenderer"]
    plan: PlanRenderer | None

    @property
    def segments(self) -> int:
        lines = (*self.decals, *self.glyphs, *(self.ground.lines if self.ground else []))
        return sum(chain.quads for chain in self.chains) + sum(each.segments for each in lines)


def draw_backdrop(
    background: Color, ground: GroundRenderer | None, targets: Targets, frame: Resources
) -> None:
    """Begin a tile with what needs no data, for the GPU to draw while the host prepares the rest.

    `frame` is the view in the Earth's axes, which may be turned.
    """
    commands = Commands()
    with commands.render(frame, targets.color, targets.depth, background, bool(ground)) as render:
        if ground:
            for lines in ground.lines:
                lines.project(batched(), frame)
            _draw(render, Phase.SURFACE, [ground])
            _draw(render, Phase.DECAL, ground.lines)
    gpu.get().send(commands.encoder)


def draw_tile(contents: Contents, targets: Targets, tile: Tile, frame: Resources) -> None:
    """Draw onto the backdrop."""
    commands, compute = Commands(), batched()
    for each in (*contents.decals, *contents.glyphs, *contents.chains):
        each.project(compute, frame)

    translucent: list[Drawable] = [section for section in contents.sections if section.translucent]
    translucent += [chain for chain in contents.chains if chain.translucent]
    opaque = [chain for chain in contents.chains if not chain.translucent]
    ribbons = [each for each in opaque if each.chain.kind == "ribbon"]
    crowds = [each for each in opaque if each.is_crowd]
    plain = [each for each in opaque if each not in ribbons + crowds]
    # One line of one colour has nothing to hide, and so needs no depth and no second pass.
    alone = (
        len(plain + crowds) == 1
        and (plain + crowds)[0].one_color
        and not (translucent or contents.decals)
    )

    # With nothing to hide it either, the depth need not be tested, or even cleared.
    unhidden = alone and len(contents.chains) == 1 and not contents.ground
    bare = unhidden and bool(plain) and not plain[0].chain.xray

    # The depth by which labels break lines would cut holes in a translucent fill.
    early_labels = [] if any(s.translucent for s in contents.sections) else contents.labels

    def draw_edges(render: RenderPass) -> None:
        phases = (Phase.CORE, Phase.FRINGE) if translucent else (Phase.DECAL,)
        for phase in phases:
            _draw(render, phase, contents.glyphs)
        for labels in early_labels:
            labels.erase(render)
        for phase in phases:
            _draw(render, phase, contents.decals)
        for labels in early_labels:
            labels.draw(render)
        _draw(render, Phase.OVERLAY if bare else Phase.DECAL if alone else Phase.FRINGE, plain)

    fresh_depth = not (contents.ground or bare)
    with commands.render(frame, targets.color, targets.depth, None, fresh_depth) as render:
        _draw(
            render, Phase.SURFACE, [*(s for s in contents.sections if not s.translucent), *ribbons]
        )
        _draw(render, Phase.HIDDEN, [each for each in contents.chains if each.chain.xray])
        _draw(render, Phase.CORE, [] if alone else plain)
        if not crowds:
            draw_edges(render)
    if crowds:
        spared = frozenset(["ALONE"] * alone + ["UNHIDDEN"] * unhidden)
        for crowd in crowds:
            crowd.draw_as_crowd(commands, frame, targets.crowd_canvas, spared)
    if crowds and not alone:
        with commands.render(frame, targets.color, targets.depth, None) as render:
            draw_edges(render)
    if translucent:
        targets.peeler.draw(commands, frame, targets.color, translucent)
    if contents.labels and not early_labels:
        with commands.render(frame, targets.color, targets.depth, None) as render:
            for labels in contents.labels:
                labels.draw(render)
    if contents.plan:
        contents.plan.encode(commands, targets, tile)
    commands.submit()


def _draw(render: RenderPass, phase: Phase, drawables: Sequence[Drawable]) -> None:
    render.phase = phase
    for drawable in drawables:
        drawable.draw(render)
