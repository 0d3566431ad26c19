"""All the text over one picture: the labels of axes and layers, the legend and the caption."""

from skyslice.annotation import legend
from skyslice.annotation.axis_labels import AxisLabels, is_side_on, label_height
from skyslice.annotation.legend import Key, Legend
from skyslice.annotation.text import Text
from skyslice.base.arrays import Booleans
from skyslice.gpu import phases
from skyslice.gpu.commands import Recording
from skyslice.gpu.device import Texture
from skyslice.render.overlay import TextRenderer
from skyslice.render.pins import PinRenderer
from skyslice.render.renderer import Outlook, recordings_of
from skyslice.render.scene_graphics import SceneGraphics
from skyslice.scene.camera import View
from skyslice.scene.colors import Color
from skyslice.scene.primitives import Primitive
from skyslice.tasks.memo import Memo

_NO_LEGEND = Legend([], [])


class Lettering:
    """The three are kept apart, since each changes at other times."""

    def __init__(self) -> None:
        self.texts: list[Text] = []  # the caption's, the legend's and the status, as last drawn
        self.status: tuple[str, bool] | None = None
        self.is_apart = False  # whether texts are laid out but not drawn, to be printed as text
        self.needs_depth = False  # whether labels wait for `place_behind`
        self._pins, self._legend, self._caption = PinRenderer(), TextRenderer(), TextRenderer()
        self._listed: Memo[AxisLabels] = Memo("listed labels")
        self._laid_out: Memo[Legend] = Memo("laid out the legend")
        self._labels: tuple[AxisLabels, Booleans] | None = None  # and which are wanted

    def choose_labels(
        self, graphics: SceneGraphics, with_axes: bool, view: View, em: int
    ) -> list[Primitive]:
        """Choose the labels that a view shows, and return the line of its pressure axis, if any."""
        survey, layout = graphics.survey, graphics.survey.layout
        own = [group for each in graphics.shown.values() for group in each.labels]
        self._labels, self.needs_depth = None, False
        if not (own or (layout and with_axes)):
            return []
        side_on = is_side_on(survey, view)
        levels = any(survey.levels), label_height(survey, layout) if layout else 0
        labels = self._listed.get(
            lambda: AxisLabels(survey, own, with_axes, side_on),
            labels=own,
            content=(survey.walls, levels, survey.lines_aloft),
            world=(layout, survey.theme, with_axes, side_on),
        )
        wanted, pole = labels.choose(view, graphics.occluders)
        self._labels = (labels, wanted) if legend.has_room(view.size, em) else None
        self.needs_depth = survey.has_bodies and bool(self._labels)
        return [pole.line] if pole else []

    def draw(
        self,
        graphics: SceneGraphics,
        outlook: Outlook,
        with_legend: bool,
        background: Color,
        em: int,
        status: tuple[str, bool] | None,
    ) -> list[Recording]:
        """`status` is a text for the bottom corner, and whether it tells of an error."""
        view, theme, atlases = outlook.view, outlook.theme, outlook.atlases
        texts, shown = [], _NO_LEGEND
        if with_legend and legend.has_room(view.size, em):
            texts = legend.caption_texts(graphics.caption, view.size, em, theme)
            top, keys = legend.bars_top(texts, view.size, em), _keys_of(graphics, view.pixel_ratio)
            shown = self._laid_out.get(
                lambda: legend.lay_out(graphics.bars, keys, top, view.size, em, theme),
                bars=graphics.bars,
                keys=keys,
                picture=(top, view.size, em, theme),
            )
        if status:
            color = theme.alarm if status[1] else theme.ink
            texts = texts + legend.status(status[0], view.size, em, color)
        self._legend.show(shown.boxes, [] if self.is_apart else shown.texts, background, atlases)
        self._caption.show((), [] if self.is_apart else texts, background, atlases)
        self._legend.frame = self._caption.frame = outlook.frame
        self.texts, self.status = texts + shown.texts, status
        if not self._labels:
            return recordings_of([self._legend, self._caption], phases.OVERLAY)
        labels, wanted = self._labels
        self._pins.show(labels.groups, em, theme.ink, background, atlases)
        if self._pins.frame is not outlook.frame:
            self._pins.frame, self._pins.recordings = outlook.frame, {}
        if not self.needs_depth:
            self._pins.place(wanted, outlook.frame)
        pins = [] if self.is_apart else [self._pins]
        return recordings_of([*pins, self._legend, self._caption], phases.OVERLAY)

    def place_behind(self, depths: Texture, outlook: Outlook) -> None:
        """Place the labels, once the scene that may hide them is drawn."""
        assert self._labels
        self._pins.place(self._labels[1], outlook.frame, depths)

    def pinned(self, ink: Color) -> list[Text]:
        """Return the labels as they were last placed."""
        return self._pins.placed(ink) if self._labels else []


def _keys_of(graphics: SceneGraphics, pixel_ratio: float) -> list[Key]:
    references = [own.scales.references for own in graphics.layers.values()]
    return [
        Key(round(arrows.style.size * pixel_ratio), f"{speeds[arrows]:g} m s⁻¹")
        for speeds in references
        for arrows in speeds
    ]
