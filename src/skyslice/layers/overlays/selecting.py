"""Chooses features by their properties."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import TypeAlias

import numpy as np

from skyslice.base.arrays import Booleans
from skyslice.base.errors import ArgumentError, unknown_name
from skyslice.io.features.features import Features, text_of

Conditions: TypeAlias = dict[str, tuple[str, ...]]  # the values that each property may have


def as_conditions(name: str, value: object) -> Conditions:
    """Convert {"class": ["R", "D"], "name": "ED-*"}, or the text "class=R,D; name=ED-*"."""
    if isinstance(value, str):
        parts = [part.partition("=") for part in value.split(";") if part.strip()]
        if all(sign for _, sign, _ in parts):
            value = {key.strip(): values.split(",") for key, _, values in parts}
    if not isinstance(value, Mapping):
        raise ArgumentError(
            f"{name} must give properties and their values, as in {{'class': ['R', 'D']}} or "
            f"'class=R,D'; not {value!r:.60}."
        )
    several = list, tuple, set, np.ndarray
    return {
        str(key): tuple(map(text_of, own if isinstance(own, several) else [own]))
        for key, own in value.items()
    }


def text_for(conditions: Conditions | None) -> str:
    return "; ".join(f"{key}={','.join(values)}" for key, values in (conditions or {}).items())


def property_named(features: Features, name: str) -> str:
    """Return the name of a property as the features spell it."""
    present = features.property_names
    alike = [each for each in present if each.lower() == name.lower()]
    if not alike:
        raise unknown_name("property", name, present, features.origin)
    return name if name in alike else alike[0]


def meeting(features: Features, conditions: Conditions | None) -> Booleans:
    """Tell which features meet all conditions. In any letter case; * stands for any text."""
    chosen = np.ones(len(features), bool)
    for name, wanted in (conditions or {}).items():
        texts = features.texts_of([property_named(features, name)])
        patterns = [each.lower().replace("[", "[[]").replace("?", "[?]") for each in wanted]
        fitting = {t for t in set(texts) if any(fnmatchcase(t.lower(), p) for p in patterns)}
        chosen &= np.array([text in fitting for text in texts], bool)
    return chosen
