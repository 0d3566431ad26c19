"""The files that layers were opened from, which saving never overwrites."""

from collections.abc import Iterable
from pathlib import Path

from skyslice.base.recipes import ingredients, recipe_of
from skyslice.scene.layer import Layer

_OPENERS = ("open_fields", "open_tracks", "open_features")


def files_shown_by(layers: Iterable[Layer]) -> list[Path]:
    """Return their model files, track files and overlays."""
    shown = [each for layer in layers for each in layer.made_from()]
    made = [part for each in shown for part in ingredients(each) if hasattr(part, "__dict__")]
    recipes = filter(None, map(recipe_of, made))
    sources = [each.arguments[0] for each in recipes if each.step in _OPENERS]
    return list({path: None for source in sources for path in source if isinstance(path, Path)})
