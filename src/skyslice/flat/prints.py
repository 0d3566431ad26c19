"""The page of a 3-D scene: its picture as a bitmap, under its texts as real text."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.patheffects import Stroke

from skyslice.annotation.text import HALO_OPACITY, Print, words_of
from skyslice.io.files import PathLike
from skyslice.io.writing import whole_file

DPI = 320

_POINTS = 72 / DPI  # in a pixel
_STYLE = {
    "text.parse_math": False,
    "text.usetex": False,
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.image_inline": True,
    "savefig.bbox": "standard",
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
}


def write(path: PathLike, page: Print) -> None:
    """Write a .pdf or an .svg, at 320 pixels an inch."""
    height, width = page.picture.shape[:2]
    with matplotlib.rc_context(_STYLE), whole_file(path) as partial:  # type: ignore[arg-type]
        figure = Figure((width / DPI, height / DPI))
        ax = figure.add_axes((0, 0, 1, 1))
        ax.set_axis_off()
        ax.imshow(
            page.picture[..., :3],
            origin="upper",
            extent=(0, width, height, 0),
            interpolation="none",
            aspect="auto",
        )
        for text in page.texts:
            font, line = text.font, " ".join(words_of(text.text))
            place = text.x, text.y + font.ascent
            style = {
                "family": "DejaVu Sans",
                "size": font.size * _POINTS,
                "weight": "bold" if font.bold else "normal",
            }
            if font.halo:  # an outline is a path, so the text itself is written apart from it
                halo = Stroke(
                    linewidth=2 * font.halo_width * _POINTS,
                    foreground=page.background,
                    alpha=HALO_OPACITY,
                )
                ax.text(*place, line, style, color=page.background, path_effects=[halo], zorder=1)
            ax.text(*place, line, style, color=text.color, zorder=2)
        figure.savefig(partial, format=Path(path).suffix.lower()[1:], dpi=DPI)
