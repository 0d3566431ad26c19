"""Recipes: the calls that made a field or a set of tracks.

A saved scene or a pickle holds the recipe and not the numbers. A recipe refers to its ingredients,
and nothing that they keep refers back to it, so what a program drops is freed at once.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, ClassVar, NamedTuple, Self, SupportsIndex, TypeVar

from skyslice.base.graphs import inputs_first

Made = TypeVar("Made")
Maker = TypeVar("Maker", bound=Callable[..., Any])


class Recipe(NamedTuple):
    """`maker` is a function, or the name of a method or attribute of the first argument."""

    maker: Callable[..., Any] | str
    arguments: tuple[Any, ...]
    options: dict[str, Any]

    @property
    def step(self) -> str:
        return self.maker if isinstance(self.maker, str) else self.maker.__name__

    def make(self) -> Any:
        if not isinstance(self.maker, str):
            return self.maker(*self.arguments, **self.options)
        member = getattr(self.arguments[0], self.maker)
        return member(*self.arguments[1:], **self.options) if callable(member) else member


def recipe_of(made: object) -> Recipe | None:
    return getattr(made, "_recipe", None)


def identity_of(made: object) -> int:
    """Return a key that all the copies of one result share."""
    return id(recipe_of(made) or made)


def stamped(made: Made, maker: Callable[..., Any] | str, *arguments: Any, **options: Any) -> Made:
    """Return an equal object that knows its recipe. Anything made from it anew knows none."""
    twin = _copy(made, _recipe=Recipe(maker, arguments, options))
    parts = {
        name: stamped(part, name, twin)
        for name in getattr(made, "_recorded_parts", ())
        if (part := getattr(made, name)) is not None
    }
    return _copy(twin, **parts) if parts else twin


def _copy(made: Made, **changes: Any) -> Made:
    twin = object.__new__(type(made))
    vars(twin).update(vars(made), **changes)
    return twin


def recorded(make: Maker) -> Maker:
    """Stamp what a function, method or property returns with its name and arguments."""
    is_member = "." in make.__qualname__

    @wraps(make)
    def record(*arguments: Any, **options: Any) -> Any:
        maker = make.__name__ if is_member else record
        return stamped(make(*arguments, **options), maker, *arguments, **options)

    return record  # type: ignore[return-value]


def parts_of(made: object) -> list[Any]:
    """Return what something was made from directly."""
    if recipe := recipe_of(made):
        return list(recipe.arguments)
    return [getattr(made, name) for name in getattr(made, "_recorded_parts", ())]


def ingredients(made: object) -> list[Any]:
    """Return all that went into something, each once, its first argument's first."""
    return inputs_first(made, parts_of, identity_of)


class Recorded:
    """An immutable result that is pickled as the list of its recipes, each once."""

    _recorded_parts: ClassVar[tuple[str, ...]] = ()  # attributes that get recipes of their own

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        if not _is_step(self):
            return super().__reduce_ex__(protocol)
        order = inputs_first(self, lambda made: filter(_is_step, parts_of(made)), identity_of)
        places = {identity_of(made): _Earlier(index) for index, made in enumerate(order)}
        recipes = []
        for recipe in filter(None, map(recipe_of, order)):
            arguments = (places.get(identity_of(each), each) for each in recipe.arguments)
            recipes.append(recipe._replace(arguments=tuple(arguments)))
        return _replayed, (recipes,)


class _Earlier(NamedTuple):
    """Stands for the result of an earlier recipe in a list."""

    place: int


def _is_step(value: object) -> bool:
    return isinstance(value, Recorded) and recipe_of(value) is not None


def _replayed(recipes: list[Recipe]) -> Any:
    results: list[Any] = []
    for recipe in recipes:
        arguments = (results[a.place] if isinstance(a, _Earlier) else a for a in recipe.arguments)
        results.append(recipe._replace(arguments=tuple(arguments)).make())
    return results[-1]
