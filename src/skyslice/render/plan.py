"""Draws the plan: the main view's buffers again, through a second view, each over the last."""

from typing import TYPE_CHECKING, Any

from skyslice.render.ground import GroundRenderer
from skyslice.render.markings import Markings
from skyslice.render.phases import Phase
from skyslice.render.polylines import LineSet, PolylineCache
from skyslice.render.programs import Commands
from skyslice.render.sections import SectionRenderer
from skyslice.render.targets import FrameUniform, Targets, Tile
from skyslice.scene.lines.chain import LineChain
from skyslice.scene.model import SceneModel
from skyslice.scene.plan import Plan
from skyslice.scene.scales import Scales

if TYPE_CHECKING:
    from skyslice.render.chains import ChainRenderer


class PlanRenderer:
    def __init__(self) -> None:
        self.markings = Markings()
        self._frame = FrameUniform()
        self._polylines = PolylineCache()
        self._paths: list[LineSet] = []
        self._chains: dict[LineChain, ChainRenderer] = {}

    def prepare(
        self,
        plan: Plan,
        model: SceneModel,
        ground: GroundRenderer,
        level: SectionRenderer,
        scales: Scales,
        text_size: float | None,
        wait: bool,
    ) -> None:
        self.plan, self._ground, self._level, self._now = plan, ground, level, model.now or 0.0
        if layout := model.layout():
            self._frame.set_world(layout)
            self.markings.prepare(
                level, layout, scales, self._frame.resources, plan.view, text_size, wait
            )
        self._polylines.next_frame()
        self._paths = [self._polylines.get(path, plan.view.pixel_ratio) for path in plan.paths]
        chains = [drawing.path.chain for drawing in model.drawings()]
        if chains:
            from skyslice.render.chains import ChainRenderer
        self._chains = {chain: self._chains.get(chain) or ChainRenderer(chain) for chain in chains}
        for renderer in self._chains.values():
            renderer.prepare(plan.view, model.theme, model.now)

    def encode(self, commands: Commands, targets: Targets, tile: Tile) -> None:
        ground, level = self._ground, self._level
        view, (left, top) = self.plan.view, self.plan.corner
        x, y = left - tile.x, top - tile.y
        right, bottom = min(x + view.size[0], tile.width), min(y + view.size[1], tile.height)
        if right <= max(x, 0) or bottom <= max(y, 0):
            return
        self._frame.set_view(view, tile._replace(x=-x, y=-y), 4 * view.target_distance, self._now)
        beneath: list[Any] = [*ground.lines, level, *self.markings.glyphs]
        above: list[Any] = [*self._paths, *self._chains.values()]
        labels = [self.markings.labels] if self.markings.labels else []
        with commands.compute() as compute:
            for each in (*ground.lines, *self.markings.glyphs, *level.lines, *above):
                each.project(compute, self._frame.resources)
        frame = self._frame.resources
        with commands.render(frame, targets.color, targets.depth, None, fresh_depth=True) as render:
            render.limit_to(max(x, 0), max(y, 0), right, bottom)
            for each in labels:
                each.erase(render)
            steps: Any = (
                (Phase.OVERLAY, [ground, *beneath]),
                (Phase.DECAL, [*level.lines, *labels]),
                (Phase.OVERLAY, above),
            )
            for phase, drawables in steps:
                for each in drawables:
                    render.phase = phase
                    each.draw(render)
