"""How a field or a set of tracks came to be, so that a saved scene can name it and not hold it."""

import copy
from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple, TypeVar

Made = TypeVar("Made")
Maker = TypeVar("Maker", bound=Callable[..., Any])


class Recipe(NamedTuple):
    step: str
    arguments: tuple[Any, ...]
    options: dict[str, Any]


def recipe_of(made: object) -> Recipe | None:
    return vars(made).get("_recipe")


def stamped(made: Made, step: str, *arguments: Any, **options: Any) -> Made:
    """Return an equal object that knows its recipe. Anything made from it anew knows none."""
    twin = copy.copy(made)
    vars(twin)["_recipe"] = Recipe(step, arguments, options)
    for part in getattr(twin, "_recorded_parts", ()):
        if (value := getattr(twin, part)) is not None:
            vars(twin)[part] = stamped(value, part, twin)
    return twin


def recorded(make: Maker) -> Maker:
    """Stamp what a function or method returns with its name and arguments."""

    @wraps(make)
    def record(*arguments: Any, **options: Any) -> Any:
        return stamped(make(*arguments, **options), make.__name__, *arguments, **options)

    return record  # type: ignore[return-value]


def ingredients(made: object) -> list[Any]:
    """Return all that went into something, itself first."""
    recipe = recipe_of(made) if hasattr(made, "__dict__") else None
    return [
        made,
        *(each for part in (recipe.arguments if recipe else ()) for each in ingredients(part)),
    ]
