"""A section on matplotlib axes, and a page of a scene's sections."""

import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes

from skyslice.annotation.captions import caption_of
from skyslice.annotation.legend import Caption, Notice
from skyslice.base.errors import ArgumentError
from skyslice.base.times import Time
from skyslice.flat import geoaxes, maps, walls
from skyslice.flat.material import Material, Ranges, gather, ranges_in, united
from skyslice.flat.styles import PAPER
from skyslice.io.files import PathLike
from skyslice.io.writing import whole_file
from skyslice.layers.sections.layer import Section
from skyslice.layers.sections.levels import HorizontalSection
from skyslice.layers.sections.walls import VerticalSection
from skyslice.scene.model import SceneModel
from skyslice.scene.styles import Contours

_INCHES = 10.0, 6.2
_STYLE: Any = {"text.parse_math": False, "text.usetex": False, "pdf.fonttype": 42, "font.size": 9}


def plot(section: Section, ax: Any = None) -> Any:
    """Draw a section as its scene shows it, on the given axes or on new ones."""
    if not (ax is None or isinstance(ax, Axes)):
        raise ArgumentError(f"ax must be matplotlib axes, not {ax!r:.60}.")
    if ax is not None and geoaxes.is_geographic(ax):
        if isinstance(section, VerticalSection):
            raise ArgumentError(
                "A vertical section is no map. Plot it on plain axes, made with no projection."
            )
    elif ax is not None and ax.name in ("polar", "3d", "aitoff", "hammer", "lambert", "mollweide"):
        raise ArgumentError(f"ax must be plain axes, or cartopy's for a map; not {ax.name} ones.")
    material = gather(section._scene or SceneModel(), section)
    with matplotlib.rc_context(_STYLE):
        if ax is None:
            from matplotlib import pyplot

            ax = pyplot.subplots(figsize=_INCHES, layout="constrained")[1]
        _draw(ax, material, section)
    return ax


def save(
    scene: SceneModel, path: PathLike, size: tuple[int, int] | None, ranges: Ranges | None = None
) -> None:
    """Write one panel a section, each under the last. `size` is a panel's, at 160 pixels an inch.

    The scales are chosen for `ranges`, or else for the values that are drawn.
    """
    sections = _panels_of(scene)
    width, height = (side / 160 for side in size) if size else _INCHES
    with _page(width, height * len(sections), path) as figure:
        for section, panel in zip(
            sections, figure.subfigures(len(sections), squeeze=False)[:, 0], strict=True
        ):
            _draw(panel.subplots(), gather(scene, section, ranges), section)


def save_series(
    scene: SceneModel, pages: Sequence[tuple[Path, Time]], size: tuple[int, int] | None
) -> Iterator[None]:
    """Write a page for each time, all on the same scales, and yield after each."""
    _panels_of(scene)
    before, every = scene._time, []
    try:
        for _, scene.time in pages:
            every.append(ranges_in(scene, scene.shown(Section)))
        ranges = united(every) if every else None
        for path, scene.time in pages:
            save(scene, path, size, ranges)
            yield
    finally:
        scene.time = before


def _panels_of(scene: SceneModel) -> list[Section]:
    """A relief map is a background, unless there is nothing else."""
    if not (sections := scene.shown(Section)):
        raise ArgumentError("A flat figure is of sections, and this scene has none. Save a .png.")
    return [each for each in sections if not (each.fill and each.fill.relief)] or sections


def _draw(ax: Axes, material: Material, section: Section) -> None:
    if isinstance(section, VerticalSection):
        paper = walls.draw(ax, material, section)
    else:
        assert isinstance(section, HorizontalSection)
        paper = maps.draw(ax, material, section)
    scales = material.scales
    lineless = {(section, style) for style in section.contours if not _reaches(material, style)}
    caption = caption_of(
        material.model, scales.levels, material.letters, lineless, scales.blank, paper
    )
    _caption(ax, caption, isinstance(section, VerticalSection))


def _reaches(material: Material, contours: Contours) -> bool:
    """Tell whether a field reaches any level that was given for its contours."""
    values = contours.display.shown(material.values.get(contours.field, np.nan))
    low, high = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
    return not contours.levels or any(low <= level <= high for level in contours.levels)


@contextmanager
def _page(width: float, height: float, path: PathLike) -> Iterator[Any]:
    from matplotlib.figure import Figure

    if not (2 <= min(width, height) <= max(width, height) <= 100):
        raise ArgumentError("A flat figure's sides are from 320 to 16,000 pixels.")
    with matplotlib.rc_context(_STYLE), whole_file(path) as partial:
        yield (figure := Figure((width, height), layout="constrained"))
        figure.savefig(partial, format=Path(path).suffix.lower()[1:], dpi=160, bbox_inches="tight")


def _caption(ax: Axes, caption: Caption, over_names: bool) -> None:
    """Write the caption upward from the axes' top: the notices, the other lines, and the title."""
    letters = max(round(_inches_of(ax) * 17), 30)
    notices = [line for line in caption.lines if isinstance(line, Notice)]
    plain = [line for line in caption.lines if not isinstance(line, Notice)]
    above = 32.0 if over_names else 4.0  # points
    for lines, color in ((notices, PAPER.alarm), (plain, "0.3")):
        rows = [row for line in lines for row in textwrap.wrap(line, letters, max_lines=8)]
        if rows:
            ax.annotate(
                "\n".join(rows),
                (0, 1),
                (0, above),
                "axes fraction",
                "offset points",
                fontsize=7.5,
                color=color,
                va="bottom",
            )
            above += 9.3 * len(rows)
    title = textwrap.fill(caption.title, letters * 3 // 5)
    ax.set_title(title, loc="left", y=1, pad=above + 5, fontweight="bold", fontsize=11)


def _inches_of(ax: Axes) -> float:
    """Return the axes' width before their aspect has narrowed it."""
    return ax.get_position(original=True).width * ax.figure.bbox.width / ax.figure.dpi
