"""What users can get wrong. Each message is one line: the culprit, the cause and the mend."""

import difflib
import shlex
import sys
from collections.abc import Iterable


class SkysliceError(Exception):
    """Base of every error that input, arguments or the machine can cause."""


class ArgumentError(SkysliceError, ValueError):
    """An argument or attribute has a value that cannot be used."""


class NumberError(ArgumentError):
    """A number is missing or out of its range. The viewer restates it in its own units."""

    name: str
    unit: str | None
    number: float
    low: float
    high: float


class FileError(SkysliceError):
    """A file or data set cannot be read, understood or written."""


class GraphicsError(SkysliceError):
    """There is no adapter or display, or the work does not fit on the adapter."""


class OutOfRangeError(SkysliceError, IndexError):
    """An index lies past the end of a chain or a set of tracks."""


class RequestError(SkysliceError):
    """Reading or computing something failed for a cause that skyslice did not foresee."""


class UnknownNameError(SkysliceError, KeyError):
    """A name is not among those on offer."""

    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would put the message in quotes


def install_command(package: str) -> str:
    """Return the command that installs an optional package for the Python that is running."""
    return shlex.join([sys.executable or "python", "-m", "pip", "install", package])


class RouteWarning(UserWarning):
    """A route can be flown, but not as it was planned, or not all within the forecast."""


def unknown_name(kind: str, name: object, present: Iterable[str], where: str) -> UnknownNameError:
    """Make the error that lists what is present and suggests the nearest."""
    names = list(present)
    by_lower_case = {candidate.lower(): candidate for candidate in names}
    nearest = difflib.get_close_matches(str(name).lower(), by_lower_case, n=1, cutoff=0.3)
    if len(start := str(name).lower()) > 2:  # a name that was cut short
        nearest = [each for each in by_lower_case if each.startswith(start)] or nearest
    hint = f" Did you mean {by_lower_case[nearest[0]]!r}?" if nearest else ""
    listed = ", ".join(names[:40]) + (", …" if len(names) > 40 else "")
    return UnknownNameError(f"No {kind} {name!r} in {where}.{hint} Present: {listed or 'none'}.")
