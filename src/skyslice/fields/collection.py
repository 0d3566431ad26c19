"""The fields of one data set, by name."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property

from skyslice.errors import UnknownNameError, unknown_name
from skyslice.fields.derived import NAMES, SHORT_NAMES, Derivations
from skyslice.fields.field import Field
from skyslice.fields.quantities import find_orography
from skyslice.fields.wind import Wind, find_wind
from skyslice.recipes import recorded, stamped


class Fields(Mapping[str, Field]):
    """A read-only mapping from the names in a file to its fields.

    A name in `derived`, such as "potential_temperature", gives a field that is computed on need.
    `unusable` maps each other variable of the file to the reason why it is no field.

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
    ) -> None:
        self._fields = {field.name: field for field in fields}
        self.origin, self.winds = origin, winds
        self.unusable = dict(unusable or {})
        self.former_names = former_names  # as version 1 scene files have them, and today's
        self._derivations = Derivations(list(self.values()), lambda: self.wind, origin)

    @cached_property
    @recorded
    def wind(self) -> Wind:
        """The wind toward true east and north, found by its components' metadata."""
        return find_wind(self)

    @cached_property
    @recorded
    def surface_wind(self) -> Wind:
        """The same from 2-D fields, at 10 m if there is a choice."""
        return find_wind(self, flat=True)

    @cached_property
    @recorded
    def orography(self) -> Field:
        """The height of the model's ground, in metres."""
        if not (found := find_orography(self.values())):
            raise UnknownNameError(f"{self.origin} has neither orography nor surface geopotential.")
        ground = found.sel(time=found.times[0]) if found.times else found
        return ground.to("m").renamed("orography", "Orography")

    @property
    def derived(self) -> list[str]:
        """The quantities whose inputs are present."""
        return self._derivations.available()

    def __contains__(self, name: object) -> bool:
        return name in self._fields

    def __getitem__(self, name: str) -> Field:
        if not isinstance(name, str):
            raise unknown_name("variable", name, self._fields, self.origin)
        return stamped(self._find(name), "variable", self, name)

    def _find(self, name: str) -> Field:
        if name in self._fields:
            return self._fields[name]
        if name in self.unusable:
            raise UnknownNameError(
                f"Variable {name!r} in {self.origin} cannot be used: {self.unusable[name]}."
            )
        if name in NAMES or name in SHORT_NAMES:
            return self._derivations.get(name)
        raise unknown_name("variable", name, [*self._fields, *self.derived], self.origin)

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def __repr__(self) -> str:
        return f"<Fields of {self.origin}: {', '.join(self)}>"
