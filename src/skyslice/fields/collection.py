"""The fields of one data set, by name."""

from collections.abc import Iterable, Iterator, Mapping

from skyslice.errors import UnknownNameError, unknown_name
from skyslice.fields.field import Field


class Fields(Mapping[str, Field]):
    """A read-only mapping from the names in a file to its fields.

    `unusable` maps each other variable of the file to the reason why it is no field.

    Examples
    --------
    >>> ss.demo_fields()["t"].units
    'K'
    """

    def __init__(
        self, fields: Iterable[Field], origin: str, unusable: Mapping[str, str] | None = None
    ) -> None:
        self._fields = {field.name: field for field in fields}
        self.origin = origin
        self.unusable = dict(unusable or {})

    def __getitem__(self, name: str) -> Field:
        if name in self._fields:
            return self._fields[name]
        if name in self.unusable:
            raise UnknownNameError(
                f"Variable {name!r} in {self.origin} cannot be used: {self.unusable[name]}."
            )
        raise unknown_name("variable", name, self._fields, self.origin)

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def __repr__(self) -> str:
        return f"<Fields of {self.origin}: {', '.join(self)}>"
