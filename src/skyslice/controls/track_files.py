"""The button that writes a layer's tracks to a file."""

from collections.abc import Callable
from pathlib import Path

from skyslice.controls.widgets import Widgets
from skyslice.io.tracks.saving import save_tracks
from skyslice.tracks.tracks import Tracks


def save_button(
    widgets: Widgets,
    label: str,
    stem: str,
    suffixes: list[str],
    get: Callable[[], Tracks],
) -> None:
    """`get` gives what is written, to a file that is first offered as `stem` and a suffix."""
    session = widgets.session

    def write(path: Path) -> None:
        save_tracks(get(), path)
        session.say(f"Wrote {path.name}")

    widgets.button(
        label, lambda: session.ask_for_file(label, Path(stem + suffixes[0]), suffixes, write)
    )
