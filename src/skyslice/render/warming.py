"""Opens the adapter and compiles a map's shaders on another core, while files are being read."""

import threading
from contextlib import suppress

from skyslice.base.errors import GraphicsError
from skyslice.base.interrupts import uninterrupted
from skyslice.render import gpu, programs
from skyslice.render.phases import Phase

_DRAWN = (
    ("ground", "MAP OWN_DEPTH", Phase.SURFACE, "triangle-strip"),
    ("line", "COLORS", Phase.DECAL, "triangle-list"),
    ("line", "", Phase.DECAL, "triangle-list"),
    ("fill", "", Phase.SURFACE, "triangle-strip"),
    ("overlay", "", Phase.OVERLAY, "triangle-list"),
)
_COMPUTED = (
    "sample_level",
    "sample_range",
    "marching_squares",
    "marching_squares EMIT",
    "contour_points",
    "label_nominate",
    "label_choose",
    "project_polyline",
    "project_polyline COLORS",
)


def warm_up() -> None:
    threading.Thread(target=_compile, daemon=True).start()


@uninterrupted
def _compile() -> None:
    with suppress(GraphicsError):  # whoever needs the adapter will hear of it
        if gpu.get().is_opengl:  # its one context would keep the main thread waiting
            return
        for shader, flags, phase, topology in _DRAWN:
            programs.render_program(shader, frozenset(flags.split()), phase, topology)
        for shader, *names in map(str.split, _COMPUTED):
            programs.compute_program(shader, frozenset(names))
