"""Draws line chains.

Each frame the host picks runs of points and their strides, a compute pass projects those points
into one list, and one draw call draws the list, however many chunks and tracks it came from.
"""

from skyslice.gpu import phases
from skyslice.gpu.commands import Recording, dispatch, for_each, quads_per_instance
from skyslice.gpu.context import gpu
from skyslice.gpu.device import LARGEST_BINDING, Buffer
from skyslice.gpu.programs import PLAIN, Flags, Resources
from skyslice.gpu.uniforms import Uniform
from skyslice.render import chain_tables, crowds
from skyslice.render.chain_pages import Mirror, Mirrors, Store
from skyslice.render.chain_style import Style, dash_values, style_of
from skyslice.render.crowds import Crowd
from skyslice.render.layer_graphics import LayerGraphics
from skyslice.render.line_points import POINT_BYTES
from skyslice.render.renderer import CROWDS, LINES, SURFACES, TRANSLUCENT, Outlook, Renderer
from skyslice.scene.colors import ColorScale
from skyslice.scene.lines import outline, selection
from skyslice.scene.lines.curved import CurvedChain, MovingMarkers
from skyslice.scene.lines.moving_markers import MarkerFinder
from skyslice.scene.lines.refinement import Refiner
from skyslice.scene.lines.selection import Chosen, Sight
from skyslice.scene.lines.storage import Page, Storage
from skyslice.scene.primitives import Lines
from skyslice.tasks.memo import Memo

_SHADERS = {"strip": "line", "segments": "line", "markers": "marker", "ribbon": "ribbon"}
_PROJECTION_FLAGS = frozenset(["COLORS", "VALUES", "DASHES", "TRAIL", "SIZES", "PAIRS"])
_NOT_DRAWN = frozenset(["PAIRS", "THIN", "TRAIL_COLORS"])  # of which triangles take no notice
_MEASURING_WORKGROUPS = 16
_HEAVY, _HEAVY_AT_ONCE = 1_000_000, 12  # segments; layers
_POINTS_A_RUN = 3  # as many bytes as those have
# For a style's flag: the buffer of running totals that it needs, and what is added up in that.
_TOTALS = {"ON_SCREEN": ("travelled", PLAIN), "STRANDS": ("strands", frozenset(["BREAKS"]))}


class _Share:
    """One store's part in a batch."""

    def __init__(self) -> None:
        self.count = 0
        self.resources = Resources()
        self.bound: object = None  # what the resources were last given


class _Batch:
    """As many projected points as fit one buffer: nearly always, all of a chain's."""

    def __init__(self) -> None:
        self.quads = self._moved = 0
        self._stroke = Uniform("stroke", "Stroke")
        self.resources = Resources(stroke=self._stroke.buffer)
        self._buffers: dict[str, Buffer] = {}
        self._shares: dict[Store, _Share] = {}
        self._totals: list[tuple[Flags, Resources]] = []
        self._sent: dict[str, object] = {}
        self._styled: object = None
        self._runs: tuple[object, bytes] = None, b""

    def prepare(
        self,
        kind: str,
        chosen: Chosen,
        mirrors: dict[Page, Mirror],
        style: Style,
        dashes: dict[str, float],
    ) -> bool:
        """Tell whether its draw has changed."""
        sums = chain_tables.sums_by_store(chosen, mirrors)
        points = sum([count for _, count in sums.values()])
        if chosen.runs is not self._runs[0]:  # which those of very many tracks may still be
            self._runs = chosen.runs, chain_tables.run_table(chosen, mirrors)
        tables = {
            "runs": self._runs[1],
            "shares": chain_tables.share_table([*sums.values()], dashes.get("patterns_per_unit")),
        }
        self._moved = 0
        if chosen.moved is not None:
            tables["moved"], self._moved = chain_tables.moved_table(chosen), len(chosen.moved)
        if (tables, style.flags) != self._sent.get("all"):
            self._send(tables, points, style)
        self._shares = {store: self._shares.get(store) or _Share() for store in sums}
        for index, (store, share) in enumerate(self._shares.items()):
            share.count, stored = sums[store][1], store.buffers
            if (bound := (index, {**stored}, self._buffers)) != share.bound:
                share.resources.update(share_index=_uniform_of(index), **stored, **self._buffers)
                share.bound = bound
        if (styled := (points, style, dashes, self._buffers)) == self._styled:
            return False
        self.quads = {"markers": points, "ribbon": points // 2 - 1}.get(kind, points - 1)
        counts = {"quads": self.quads, "quads_per_instance": quads_per_instance(self.quads)}
        self._stroke.set(**style.values, **dashes, **counts, step=1, points=points)
        self.resources.update(**self._buffers, **style.resources)
        self._styled = styled
        return True

    def project(self, projected: Flags, frame: Resources) -> None:
        for share in self._shares.values():
            for_each("project_chain", projected, (frame, share.resources), share.count)
        if self._moved:
            for_each("move_markers", PLAIN, (frame, self.resources), self._moved)
        for amount, totals in self._totals:
            groups = frame, self.resources, totals
            for flags in (amount, amount | {"OFFSETS"}):
                dispatch("measure_screen", flags, groups, _MEASURING_WORKGROUPS)

    def _send(self, tables: dict[str, bytes], points: int, style: Style) -> None:
        device, sizes = gpu.device, {name: len(table) for name, table in tables.items()}
        sizes["projected"] = POINT_BYTES * points
        if style.flags & {"DASHES", "TRAIL", "SIZES"}:
            sizes["marks"] = 16 * points
        added_up = [_TOTALS[flag] for flag in _TOTALS if flag in style.flags]
        for name, _ in added_up:
            sizes |= {name: 4 * points, "sums": 4 * 64 * _MEASURING_WORKGROUPS}
        held = {n: device.grown(self._buffers.get(n), size) for n, size in sizes.items()}
        if held != self._buffers:
            self._totals = [
                (amount, Resources(sums=held["sums"], totals=held[name]))
                for name, amount in added_up
            ]
        self._buffers = held
        for name, table in tables.items():
            if (self._buffers[name], table) != self._sent.get(name):
                device.write(self._buffers[name], table)
                self._sent[name] = self._buffers[name], table
        self._sent["all"] = tables, style.flags


class ChainRenderer(Renderer[Lines]):
    def __init__(self) -> None:
        super().__init__()
        self._mirrors = Mirrors()
        self._outline: tuple[outline.Outline, Mirrors] | None = None
        self._batches: list[_Batch] = []
        self._first_pixel: Memo[float] = Memo("fixed the dashes' length")
        self._refiner: Refiner | None = None
        self._finder: MarkerFinder | None = None
        self._refined: object = None  # what either was made for

    def state_of(self, lines: Lines, graphics: LayerGraphics, outlook: Outlook) -> object:
        points = lines.chain, lines.chain.revision, lines.now if lines.style.trail else None
        look = lines.style, graphics.scales.colors.get(lines), graphics.rank, outlook.theme
        return points, look, outlook.view.pixel_ratio

    def update(self, lines: Lines, graphics: LayerGraphics, outlook: Outlook) -> None:
        self._lines, self._rank = lines, graphics.rank + graphics.primitives.index(lines)
        scale = graphics.scales.colors.get(lines, lines.style.color)
        self._scale = scale if isinstance(scale, ColorScale) else None
        self._styled_at: int | None = None
        self.shows_through, self.animated = lines.style.xray, bool(lines.style.highlight)

    def follow(self, outlook: Outlook) -> None:
        lines, chain, view = self._lines, self._lines.chain, outlook.view
        with chain.lock:
            if self._styled_at != chain.revision:  # another thread may have written meanwhile
                self._take_points(outlook)
            style, dashes = self._style, {}
            if "DASHES" in style.flags:
                first_pixel = self._first_pixel.get(
                    lambda: view.pixel_at_target * view.pixel_ratio,
                    dashes=lines.style.dashes,
                    any_points=bool(self._pages),
                )
                dashes = dash_values(lines.style, view, first_pixel)
            x, y, reach = view.size[0] / 2, view.size[1] / 2, style.reach
            radius = float(style.values["tube_radius"]) if lines.tubes else 0.0
            sight = Sight.of(view, x, y, (x + reach, y + reach), self._window, radius)
            was_rough, self.has_places = self.has_places, False  # an exact frame then follows anew
            if self._finder:
                chosen = self._finder.chosen(self._marked, sight, outlook.gesture.exact)
                self.has_places = self._finder.is_rough
                self.changed |= was_rough
            elif self._is_outlined and self._outline and (coarse := self._outline[0].chosen(sight)):
                chosen = coarse
            else:
                chosen = selection.select(self._pages, sight, *self._rules)
            if (refiner := self._refiner) and (chosen.is_coarse or refiner.is_of_many):
                chosen = refiner.refined(chosen, sight, self._now, outlook.gesture.exact)
                self.has_places = refiner.is_rough
                self.changed |= was_rough
            groups = _in_batches(chosen)
        spare, self._batches, self.segments = self._batches, [], 0
        for index, group in enumerate(groups):
            batch = spare[index] if spare[index:] else _Batch()
            if batch.prepare(chain.kind, group, self._mirrored, style, dashes):
                self.recordings = {}
            batch.project(self._projection, outlook.frame)
            self._batches += [batch]
            self.segments += batch.quads
        if self.segments > _HEAVY and self._rank % _HEAVY_AT_ONCE == _HEAVY_AT_ONCE - 1:
            gpu.device.send()  # the GPU projects these layers while the host chooses for the next
        if self._batches != spare:
            self.recordings = {}
        self.role = self._role_for(chain.kind)

    def draw(self, recording: Recording) -> None:
        shader, flags = _SHADERS[self._lines.chain.kind], self._style.flags - _NOT_DRAWN
        if "CAST" in recording.phase.flags:
            shader = "line_shadow"
        elif "TUBES" in flags:
            shader = "tube"
            if recording.phase is not phases.FRINGE:  # see `depth_at`
                flags |= {"OWN_DEPTH"}
        for batch in self._batches:
            recording.quads(shader, flags, batch.resources, batch.quads)

    def crowds(self) -> list[Crowd]:
        flags = self._style.flags - {"PAIRS"}
        return [Crowd(self.frame, batch.resources, flags, batch.quads) for batch in self._batches]

    def _take_points(self, outlook: Outlook) -> None:
        """Upload what was written, and work out all that does not depend on the view."""
        lines, chain = self._lines, self._lines.chain
        storage = chain.strip.storage if type(chain) is MovingMarkers else chain.storage
        self._mirrors.update(storage)
        self._mirrored, self._is_outlined = self._mirrors.of, False
        self._pages, self._window = storage.measured_pages(), lines.time_window
        ratio, self._translucent = outlook.view.pixel_ratio, lines.translucent
        self._style = style = style_of(lines, self._scale, self._rank, outlook.theme, ratio)
        self.one_color = not style.flags & {"COLORS", "VALUES", "TRAIL", "ARROWS", "IMAGE", "TUBES"}
        self._styled_at, self.changed = chain.revision, True
        if type(chain) is MovingMarkers:
            self._take_markers(chain)
            return
        self._finder = None
        may_thin = lines.style.lod and chain.kind == "strip"
        is_painted = bool(style.flags & {"COLORS", "VALUES", "TRAIL", "SIZES"})
        may_round = _SHADERS[chain.kind] == "line"
        self._projection = style.flags & _PROJECTION_FLAGS
        if isinstance(chain, CurvedChain):
            # With sizes, the shader has no binding to spare within WebGPU's portable limits.
            may_bend = chain.has_bends and "SIZES" not in style.flags
            self._projection |= {"BENDS"} if may_bend else set()
            self._now = lines.now if "TRAIL" in style.flags else None
            if (refined := (chain, chain.revision, may_bend)) != self._refined or not self._refiner:
                self._refiner, self._refined = Refiner(chain, may_bend), refined
            # Its near segments are all refined, and looking for them twice would take the frame.
            may_round &= not self._refiner.is_of_many
        else:
            self._refiner = self._refined = None
        self._rules = lines.drawn, may_thin, is_painted, may_round
        is_plain = may_thin and style.flags <= {"THIN"} and not self._refiner
        if storage.count >= outline.FEWEST_POINTS and is_plain and not lines.style.draw_range:
            self._take_outline(storage)
        else:
            self._outline = None

    def _take_outline(self, storage: Storage) -> None:
        if not self._outline or self._outline[0].strip is not storage:
            self._outline = outline.Outline(storage), Mirrors()
        own, mirrors = self._outline
        own.update()
        if own.is_smooth:
            mirrors.update(own.storage)
            self._mirrored, self._is_outlined = self._mirrors.of | mirrors.of, True

    def _take_markers(self, markers: MovingMarkers) -> None:
        strip, self._marked = markers.strip, markers.time
        self._projection = self._style.flags & _PROJECTION_FLAGS | {"NOW"}
        self._projection |= {"BENDS"} if strip.has_bends else set()
        if (refined := (strip, strip.revision)) != self._refined:
            self._finder, self._refiner, self._refined = MarkerFinder(strip), None, refined

    def _role_for(self, kind: str) -> str:
        if self._translucent and self.segments:
            return TRANSLUCENT
        if kind == "ribbon":
            return SURFACES
        if self._lines.tubes:
            return LINES
        width, flags = self._style.values["width"], self._style.flags
        is_crowd = _SHADERS[kind] == "line" and crowds.is_crowd(self.segments, width, flags)
        return CROWDS if is_crowd else LINES


def _in_batches(chosen: Chosen) -> list[Chosen]:
    batches: list[Chosen] = []
    room = 0
    for part in chosen.parts:
        needed = _POINTS_A_RUN * (part.stop - part.start)
        if needed < part.points:
            needed = part.points
        if needed > room:
            batches.append(Chosen(chosen.runs, [], moved=chosen.moved))
            room = LARGEST_BINDING // POINT_BYTES
        batches[-1].parts.append(part)
        room -= needed
    return batches


@gpu.cached(None)
def _uniform_of(index: int) -> Buffer:
    return Uniform("project_chain", "ShareIndex").set(index=index)
