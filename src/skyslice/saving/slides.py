"""One HTML file that steps through pictures by time. It holds all that it needs."""

import base64
import html
import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib import resources
from pathlib import Path
from string import Template
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from skyslice.base import times
from skyslice.base.errors import ArgumentError
from skyslice.base.times import Time

SUFFIX = ".html"
MOST_SLIDES = 1000  # a browser holds them all at once


class Titles(NamedTuple):
    """What the file is called, and the time of each picture, if it has one."""

    heading: str
    moments: Sequence[Time | None]


@contextmanager
def slides_at(
    path: Path, titles: Titles, rate: float
) -> Iterator[Callable[[NDArray[np.uint8]], None]]:
    """Yield a function that writes the next picture. They play at `rate` a second."""
    if (count := len(titles.moments)) > MOST_SLIDES:
        raise ArgumentError(
            f"That makes {count:,} pictures, and an HTML file takes {MOST_SLIDES:,}. Choose fewer "
            "times, or write an .mp4."
        )
    template = resources.files(__package__).joinpath("slides.html").read_text(encoding="utf-8")
    head, foot = template.split("<!-- pictures -->\n")
    labels = (
        f"{number} of {count}" if moment is None else times.caption(moment)
        for number, moment in enumerate(titles.moments, 1)
    )
    with path.open("w", encoding="utf-8", errors="replace") as file:

        def write(picture: NDArray[np.uint8]) -> None:
            Image.fromarray(picture).save(packed := io.BytesIO(), "PNG")
            data = base64.b64encode(packed.getvalue()).decode()
            file.write(
                f'<img alt="{html.escape(next(labels))}" src="data:image/png;base64,{data}">\n'
            )

        file.write(Template(head).substitute(heading=html.escape(titles.heading), rate=rate))
        yield write
        file.write(foot)
