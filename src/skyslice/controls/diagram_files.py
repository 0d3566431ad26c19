"""The button that writes one diagram to a file."""

from collections.abc import Callable
from pathlib import Path

from skyslice.controls.widgets import Widgets

_LABEL, _SUFFIXES = "Save the diagram", [".pdf", ".png", ".svg"]


def save_button(widgets: Widgets, stem: str, save: Callable[[Path], object]) -> None:
    session = widgets.session

    def write(path: Path) -> None:
        save(path)
        session.say(f"Wrote {path.name}")

    widgets.button(
        _LABEL, lambda: session.ask_for_file(_LABEL, Path(f"{stem}.pdf"), _SUFFIXES, write)
    )
