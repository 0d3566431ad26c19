"""The fields of one data set, by name."""

import uuid
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Self

from skyslice.errors import ArgumentError, UnknownNameError, unknown_name
from skyslice.fields import components
from skyslice.fields.derived import Derivations
from skyslice.fields.field import Field
from skyslice.fields.wind import Wind
from skyslice.recipes import Recipe, recipe_of, recorded


class Fields(Mapping[str, Field]):
    """A read-only mapping from the names in a file to its fields.

    A name in `derived`, such as "potential_temperature", gives a field that is computed on need.
    `unusable` maps each other variable of the file to the reason why it is no field.
    `aliases` maps fuller names, such as "t_pl" or "t_ecmf", to those that the fields have here.

    It is pickled as the names of its files, which are opened again; so are its fields.

    Examples
    --------
    >>> ss.demo_fields()["t"].units
    'K'
    """

    def __init__(
        self,
        fields: Iterable[Field],
        origin: str,
        unusable: Mapping[str, str] | None = None,
        winds: str | None = None,
        former_names: Callable[[], Mapping[str, str]] = dict,
        aliases: Mapping[str, str] | None = None,
    ) -> None:
        stored, doubtful = components.settled(list(fields), winds)
        self._fields = {field.name: field for field in stored}
        self.origin = origin
        self.unusable = dict(unusable or {})
        self.former_names = former_names  # as version 1 scene files have them, and today's
        self.aliases = dict(aliases or {})
        self.winds_in_doubt = bool(doubtful)  # whether some need the option `winds`
        self._derivations = Derivations(stored, doubtful, origin)
        self._token = uuid.uuid4().hex

    @property
    @recorded
    def wind(self) -> Wind:
        """The wind toward true east and north, found by its components' metadata."""
        return self._derivations.wind

    @property
    @recorded
    def surface_wind(self) -> Wind:
        """The same from 2-D fields, at 10 m if there is a choice."""
        return self._derivations.surface_wind

    @property
    @recorded
    def orography(self) -> Field:
        """The height of the model's ground, in metres."""
        return self._derivations.orography

    @property
    def derived(self) -> list[str]:
        """The quantities whose inputs are present."""
        return self._derivations.available()

    def __contains__(self, name: object) -> bool:
        return name in self._fields

    def __getitem__(self, name: str) -> Field:
        return variable(self, name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def __repr__(self) -> str:
        return f"<Fields of {self.origin}: {', '.join(self)}>"

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        if not (recipe := recipe_of(self)):
            raise ArgumentError("Only the fields that open_fields gives can be pickled.")
        return _opened_again, (self._token, recipe)


@recorded
def variable(fields: Fields, name: str) -> Field:
    """Return a stored or derived field by its name."""
    if not isinstance(name, str):
        raise unknown_name("variable", name, fields, fields.origin)
    if name in fields:
        return fields._fields[name]
    if name in fields.unusable:
        raise UnknownNameError(
            f"Variable {name!r} in {fields.origin} cannot be used: {fields.unusable[name]}."
        )
    if derived := fields._derivations.get(name):
        return derived
    if name in fields.aliases:
        return fields._fields[fields.aliases[name]]
    raise unknown_name("variable", name, [*fields, *fields.derived], fields.origin)


# A worker process gets the same data set with each task, and should open it only once.
_unpickled: weakref.WeakValueDictionary[str, Fields] = weakref.WeakValueDictionary()
_last_of_files: deque[Fields] = deque(maxlen=2)


def _opened_again(token: str, recipe: Recipe) -> Fields:
    if (fields := _unpickled.get(token)) is None:
        _unpickled[token] = fields = recipe.make()
        if recipe.step == "open_fields" and isinstance(recipe.arguments[0][0], Path):
            _last_of_files.append(fields)
    return fields
