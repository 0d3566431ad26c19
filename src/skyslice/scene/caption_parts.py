"""What one layer has to say in a scene's caption."""

from typing import NamedTuple

from skyslice.fields.field import Field
from skyslice.scene.primitives import Isolines


class CaptionPart(NamedTuple):
    """A layer's words. The caption joins those of all layers, and says nothing twice.

    Examples
    --------
    >>> part = ss.CaptionPart(subject="Radar range", place="round Hamburg")
    """

    subject: str = ""  # for the title, such as "Temperature (K)"
    place: str = ""  # after it, such as "at 500 hPa"
    remark: str = ""  # for the last line, such as "12 tracks"
    notices: tuple[str, ...] = ()  # why something cannot be seen; they are drawn to stand out
    is_background: bool = False  # its subject is in the title only if no other is
    names_source: bool = False  # its remark can stand as the title, and comes before others
    shows_clock: bool = False  # it shows where something is at the scene's time
    states: tuple[tuple[str, str], ...] = ()  # such as "Valid …", and the field that this is of
    sources: tuple[str, ...] = ()
    isolines: tuple[tuple[str, Isolines], ...] = ()  # by name; the caption adds their spacing
    details: tuple[str, ...] = ()
    path: str = ""
    frame: str = ""  # the scene's, if the user chose it. The scene fills this in
    field_names: tuple[tuple[Field, str], ...] = ()  # what a field is called, if it has no values
    marked: str = ""  # the events that it shows; all layers' share one line
    headline: str = ""  # the start of its remark, if that alone should stand as the title
