"""The scene that users hold, which joins the live one to the viewer and to files."""

import warnings
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from skyslice import live, viewpoint
from skyslice.base.errors import ArgumentError
from skyslice.base.interrupts import interruptible
from skyslice.io.files import PathLike

if TYPE_CHECKING:
    from skyslice.app.hosts.notebook import NotebookView
    from skyslice.app.hosts.window import Window

VIEWER_SIZE = (1280, 800)


class Viewpoint(viewpoint.Viewpoint):
    """A further camera on a scene, with its own level of detail. The GPU's data are shared.

    It has a scene's `camera`, `face`, `draw`, `snapshot`, `pick`, `project`, `save` and `show`.
    In `Space` it can have its own `frame`.

    Examples
    --------
    >>> plan = ss.Viewpoint(ss.demo_scene())
    >>> plan.camera.frame(azimuth=0, elevation=90)
    """

    @interruptible
    def save(
        self,
        path: PathLike,
        size: tuple[int, int] | None = None,
        pixel_ratio: float = 1,
        **film: Any,
    ) -> None:
        from skyslice.saving.outputs import save

        save(self, path, size, pixel_ratio, **film)

    def show(
        self,
        size: tuple[int, int] = VIEWER_SIZE,
        *,
        block: bool = True,
        on_frame: Callable[[], object] | None = None,
        panels: bool = True,
    ) -> "Window | NotebookView | None":
        from skyslice.app.hosts.display import in_notebook
        from skyslice.app.viewer import Viewer

        viewer, size = Viewer(self, on_frame=on_frame, panels=panels), viewpoint.as_size(size)
        if in_notebook():
            from skyslice.app.hosts.notebook import NotebookView

            view = NotebookView(viewer, size)
            return None if block else view
        from skyslice.app.hosts.window import Window

        window = Window(viewer, size)
        window.run() if block else window.update()
        return None if block else window

    def qt_widget(self, parent: Any = None, *, panels: bool = True) -> Any:
        from skyslice.app.hosts.qt import widget_for
        from skyslice.app.viewer import Viewer

        return widget_for(Viewer(self, panels=panels), parent)


class Scene(live.Scene):
    """Layers in a world, seen by a camera.

    Parameters
    ----------
    world
        `Map()`, which is the default, `Globe()` or `Space()`.
    background
        A colour. Text and the ground take a light or a dark theme from it.
    title
        Heads the caption, whose own first line then moves under it; "" removes the caption.
    time, member
        What fields and trails show. A field shows its nearest step, and nothing outside its times.
    annotations
        Whether the caption, colour bars, axis and their labels are drawn.
    plan
        Whether a `Map`'s first horizontal section is repeated from above, beside the view.
    shadows
        A `Shadows`: where their light comes from, and how dark they are.
    box
        Whether a box is drawn round the content, with an axis that can be read from any side. By
        default it is, where there are isosurfaces or volumes.
    editor
        Whether the viewer shows a wall from above and unrolled, with its table of legs, beside the
        scene. By default it does for a wall along a `Route`.

    All are live attributes. So are `beside`, a list of scenes that are shown and saved side by
    side with this one, and `linked`, which says what those share with it: "camera" and "time".

    Examples
    --------
    >>> scene = ss.Scene(ss.Map())
    >>> level = scene.add(ss.HorizontalSection(500, fill=ss.demo_fields(5, 10)["t"]))
    >>> scene.snapshot((320, 200)).shape
    (200, 320, 4)
    """

    _viewpoint_kind = Viewpoint
    _viewpoint: Viewpoint

    def save(
        self,
        path: PathLike,
        size: tuple[int, int] | None = None,
        pixel_ratio: float = 1,
        **film: Any,
    ) -> None:
        """Write a picture (.png), a film (.mp4, .gif), a page (.pdf, .svg) or itself (.json).

        An .html is one file that steps through the pictures of all times, in any browser.
        A .png, .pdf or .svg with "{time}" or "{n}" in its name gives a file for each time. An
        argument that the output would not use is refused.

        Parameters
        ----------
        size
            In pixels: 1600×1000 by default, and 1280×800 for a film.
        flat
            True gives flat figures, also in a .png or a film.
            False gives a .pdf or .svg of the 3-D picture,
            as a bitmap under real text. By default, such a page is flat unless the scene has
            solids, such as isosurfaces, or nothing that lies on the Earth.
        times, camera, frames, fps
            For a film: the times to show, by default the data's; "orbit", or a list of
            (eye, target) to pass through; the number of frames; and frames a second.
        """
        self._viewpoint.save(path, size, pixel_ratio, **film)

    def show(
        self,
        size: tuple[int, int] = VIEWER_SIZE,
        *,
        block: bool = True,
        on_frame: Callable[[], object] | None = None,
        panels: bool = True,
    ) -> "Window | NotebookView | None":
        """Open the viewer: a widget in a notebook, and else a window.

        Parameters
        ----------
        block
            False returns the window at once. Call its `update` now and then, which handles its
            events, draws what has changed, and tells whether it is still open.
        on_frame
            Called before each frame, as by a simulation that appends to a chain.
        panels
            False starts with the panels hidden.
        """
        return self._viewpoint.show(size, block=block, on_frame=on_frame, panels=panels)

    def qt_widget(self, parent: Any = None, *, panels: bool = True) -> Any:
        """Return the viewer as a QWidget. Make the QApplication first."""
        return self._viewpoint.qt_widget(parent, panels=panels)


@interruptible
def load_scene(
    path: PathLike,
    data: PathLike | Iterable[PathLike] | None = None,
    *,
    move_times: bool | None = None,
) -> Scene:
    """Read a scene that was saved as .json.

    Parameters
    ----------
    data
        Model files and track files that take the place of those that it was saved with.
    move_times
        True moves all its times as far as the forecast's first time has moved, and False keeps
        them. By default they stay if the scene has a flight that the new forecast covers, and
        else move. A warning then says what has moved.
    """
    from skyslice.io.files import find_files
    from skyslice.presets.request import Request
    from skyslice.saving.scene_files import load

    if not isinstance(move_times, bool | None):
        raise ArgumentError(f"move_times must be True, False or None, not {move_times!r:.40}.")
    request = Request(move_times=move_times)
    load(scene := Scene(), path, find_files(data) if data else [], request=request)
    if move_times is not None and "move_times" not in request.record.used:
        raise ArgumentError("move_times= has no effect here: it needs a new forecast as data.")
    for note in request.record.notes if move_times is None else ():
        warnings.warn(note, stacklevel=3)  # past the decorator
    return scene


@interruptible
def demo_scene(world: str = "map", *, bodies: bool = False) -> Scene:
    """Return a synthetic cyclone: its front on a map, its jet in section, and rising air.

    With `bodies`, the jet is a surface and the air rises through its cloud, as in `skyslice demo`.

    Examples
    --------
    >>> len(ss.demo_scene().layers)
    3
    """
    from skyslice.presets.demo import add_demo

    add_demo(scene := Scene(), world, bodies)
    return scene
