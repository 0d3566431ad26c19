"""A section on matplotlib axes, and a page of a scene's sections."""

import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib

from skyslice.errors import ArgumentError
from skyslice.flat import maps, walls
from skyslice.flat.material import gather
from skyslice.io.files import PathLike
from skyslice.io.writing import whole_file
from skyslice.scene.captions import caption_of
from skyslice.scene.model import SceneModel
from skyslice.scene.sections import HorizontalSection, Section, VerticalSection

_INCHES = 10.0, 6.2
_STYLE: Any = {"text.parse_math": False, "text.usetex": False, "pdf.fonttype": 42, "font.size": 9}


def plot(section: Section, ax: Any = None) -> Any:
    from matplotlib.axes import Axes

    if not (ax is None or isinstance(ax, Axes)):
        raise ArgumentError(f"ax must be matplotlib axes, not {ax!r:.60}.")
    material = gather(section)
    with matplotlib.rc_context(_STYLE):
        if ax is None:
            from matplotlib import pyplot

            ax = pyplot.subplots(figsize=_INCHES, layout="constrained")[1]
        if isinstance(section, VerticalSection):
            walls.draw(ax, material, section)
        elif isinstance(section, HorizontalSection):
            maps.draw(ax, material, section)
        _caption(
            ax,
            *caption_of(material.model, material.scales.levels, material.letters),
            isinstance(section, VerticalSection),
        )
    return ax


def save(scene: SceneModel, path: PathLike, size: tuple[int, int] | None) -> None:
    """One panel a section, each under the last. `size` is a panel's, at 160 pixels an inch."""
    sections = [s for s in scene.shown(Section) if not (s.fill and s.fill.relief)] or scene.shown(
        Section
    )
    if not sections:
        raise ArgumentError("A flat figure is of sections, and this scene has none. Save a .png.")
    width, height = (side / 160 for side in size) if size else _INCHES
    with _page(width, height * len(sections), path) as figure:
        for section, panel in zip(
            sections, figure.subfigures(len(sections), squeeze=False)[:, 0], strict=True
        ):
            plot(section, panel.subplots())


@contextmanager
def _page(width: float, height: float, path: PathLike) -> Iterator[Any]:
    from matplotlib.figure import Figure

    if not (2 <= min(width, height) <= max(width, height) <= 100):
        raise ArgumentError("A flat figure's sides are from 320 to 16,000 pixels.")
    with matplotlib.rc_context(_STYLE), whole_file(path) as partial:
        yield (figure := Figure((width, height), layout="constrained"))
        figure.savefig(partial, format=Path(path).suffix.lower()[1:], dpi=160, bbox_inches="tight")


def _caption(ax: Any, title: str, lines: tuple[str, ...], over_names: bool) -> None:
    letters = max(round(ax.bbox.width / ax.figure.dpi * 17), 30)
    lines = tuple(part for line in lines for part in textwrap.wrap(line, letters, max_lines=2))
    gap = 32 if over_names else 4
    ax.annotate(
        "\n".join(lines),
        (0, 1),
        (0, gap),
        "axes fraction",
        "offset points",
        fontsize=7.5,
        color="0.3",
        va="bottom",
    )
    ax.set_title(
        textwrap.fill(title, letters * 2 // 3),
        loc="left",
        y=1,
        pad=gap + 5 + 9.3 * len(lines),
        fontweight="bold",
        fontsize=11,
    )
