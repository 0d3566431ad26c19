"""A desktop window on a scene."""

import os
import sys
import warnings
from collections.abc import Callable
from typing import Any

from skyslice.app import controls
from skyslice.errors import GraphicsError, SkysliceError
from skyslice.render import gpu, surface
from skyslice.render.frame import Renderer
from skyslice.scene.camera import Camera, View
from skyslice.scene.model import SceneModel

_POLL_SECONDS = 1 / 60  # for changes made by other threads


def has_display() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def run(
    model: SceneModel,
    camera: Camera,
    renderer: Renderer,
    view_at: Callable[[tuple[int, int], float], View],
    size: tuple[int, int],
) -> None:
    """Show the scene until the window is closed. A frame is drawn only after a change."""
    from skyslice.scene.picking import point_at  # numba is slow to import

    canvas, loop = _open(size)
    context = surface.configure(canvas)
    drawn: object = None
    failures: list[Exception] = []

    def view() -> View:
        return view_at(canvas.get_physical_size(), canvas.get_pixel_ratio())

    def draw() -> None:
        nonlocal drawn
        try:
            with gpu.lock:
                current, drawn = view(), model.state
                renderer.present(current, context.get_current_texture())
        except SkysliceError as error:  # rendercanvas would log it, and carry on
            failures.append(error)
            loop.call_soon(canvas.close)

    def poll() -> None:
        if not canvas.get_closed():
            if model.state != drawn or model.animated or renderer.has_news:
                canvas.request_draw()
            loop.call_later(_POLL_SECONDS, poll)

    def on_event(event: dict[str, Any]) -> None:
        if event.get("key") == "Escape":
            canvas.close()
            return
        ratio = canvas.get_pixel_ratio()
        handler.handle(event | {axis: event[axis] * ratio for axis in "xy" if axis in event})
        if model.state != drawn:
            canvas.request_draw()

    handler = controls.Controls(camera, view, lambda x, y: point_at(model, view(), x, y))
    canvas.add_event_handler(on_event, *controls.EVENTS)
    canvas.request_draw(draw)
    loop.call_soon(poll)
    loop.run()
    if failures:
        raise failures[0]


def _open(size: tuple[int, int]) -> tuple[Any, Any]:
    try:
        if not has_display():
            raise RuntimeError("there is no display")
        with warnings.catch_warnings(action="ignore"):  # glfw warns of what it then raises
            from rendercanvas.glfw import RenderCanvas, loop

            from skyslice.app.copied_canvas import CopiedCanvas

            kind = CopiedCanvas if gpu.get().is_opengl else RenderCanvas
            title = f"skyslice   ({controls.HELP})"
            return kind(size=size, title=title, max_fps=60), loop
    except (RuntimeError, ImportError) as error:
        raise GraphicsError(f"No window can be opened: {error}. Save a picture instead.") from None
