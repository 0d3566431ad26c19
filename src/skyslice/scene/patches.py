"""`Patches`: the primitive of tinted areas, lines and dots that lie on a surface."""

from dataclasses import dataclass

from skyslice.base.arrays import Floats, Integers
from skyslice.scene.colors import Color
from skyslice.scene.layouts import Rectangle
from skyslice.scene.primitives import Polyline, Primitive

DOT_WIDTH = 7.0  # logical pixels


@dataclass(frozen=True, eq=False)
class Patches(Primitive):
    """Triangles, with lines and dots over them, drawn on the ground, a level or a wall.

    They are blended onto that surface as its contours are, and so cost no pass of their own. They
    have no hull: a camera frames what they lie on. New ones with the arrays of the last upload
    nothing.
    """

    vertices: Floats  # (n, 3)
    triangles: Integers  # (m, 3) indices of those
    tint: Color
    outlines: Polyline  # whose colour the dots have too
    dots: Floats  # (k, 3)
    height: float = 0.0  # by which all is raised
    frame: Rectangle | None = None  # on a map, where the triangles end
    sag: float = 0.0  # how far a triangle may dip under a curved surface
    upright: bool = False
