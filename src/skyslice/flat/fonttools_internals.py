"""What is used of fontTools beyond its public interface. Without it, a PDF only takes longer."""

from collections.abc import Iterator
from contextlib import contextmanager

from fontTools.subset import Options

_LAYOUT_TABLES = ["GDEF", "GPOS", "GSUB", "MATH", "kern"]


@contextmanager
def without_layout_tables() -> Iterator[None]:
    """Leave kerning and ligatures out of embedded fonts: a PDF places each glyph itself.

    matplotlib has no setting for that, and parses those tables anew for each font of each file.
    """
    dropped = getattr(Options, "_drop_tables_default", [])
    count = len(dropped)
    try:
        dropped.extend(_LAYOUT_TABLES)
        yield
    finally:
        del dropped[count:]
