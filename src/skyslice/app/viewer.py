"""The viewer that all hosts share: events go in, and frames come out."""

import math
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from imgui_bundle import imgui
from numpy.typing import NDArray

from skyslice.app.inputs import Inputs
from skyslice.app.panels.arrangement import Panels
from skyslice.app.panels.diagrams import Dock
from skyslice.app.stage import Stage
from skyslice.base.interrupts import interruptible
from skyslice.controls import look
from skyslice.controls.diagrams import Box
from skyslice.controls.folders import Folders
from skyslice.controls.session import Session
from skyslice.controls.widgets import Widgets, plain
from skyslice.controls.wording import in_panel_words
from skyslice.gpu.context import gpu
from skyslice.gpu.device import LARGEST_TEXTURE
from skyslice.render.gui import GuiRenderer
from skyslice.viewpoint import Viewpoint

_REST = 0.25  # seconds after the last change, when a last and sharp frame is drawn
_SLOW = 0.07  # seconds a frame, past which a moving scene is drawn with fewer pixels
_SHARES = (1.0, 0.7, 0.5, 0.35)  # of each side
_SETTLING, _MOST_PASSES = 3, 200  # a window that a click opens finds its size in the third


class Viewer:
    """A host passes on events, and draws a frame whenever `wants_frame` is true."""

    def __init__(
        self,
        viewpoint: Viewpoint,
        *,
        on_frame: Callable[[], object] | None = None,
        panels: bool = True,
        folders: Folders | None = None,
        file: Path | None = None,
    ) -> None:
        self.session = session = Session(viewpoint, folders or Folders(), file)
        self.widgets = Widgets(session)
        self.stage = Stage(session, self.widgets)
        self.panels = Panels(session, self.widgets, shown=panels)
        self.dock = Dock(session, self.widgets)
        self.size, self.pixel_ratio = (1280, 800), 1.0  # in physical pixels
        self.resting = False
        self._on_frame = interruptible(on_frame) if on_frame else None
        self._inputs = Inputs()
        self._gui: GuiRenderer | None = None
        self._picture: Any = None
        self._drawn: tuple[object, float] = None, 1.0  # the scene's state, and the share of pixels
        self._seen: object = None
        self._news, self._editing, self._coarseness = _SETTLING, False, 0
        self._last_pass = self._last_change = time.monotonic()
        self._scene_changed, self._is_rough = -math.inf, False
        with gpu.lock:
            self._context = imgui.create_context()
            weakref.finalize(self, _retired.append, self._context)
            with self._current():
                look.apply()

    @property
    def wants_frame(self) -> bool:
        return self._is_busy() or (
            not self.resting and time.monotonic() - self._last_change > _REST
        )

    @property
    def title(self) -> str:
        """For a window, which shows it also while the panels are hidden."""
        path, mark = self.session.file.path, "*" if self.session.history.unsaved else ""
        return f"{mark}{plain(path.name)} – skyslice" if path else f"{mark}skyslice"

    def resize(self, size: tuple[int, int], pixel_ratio: float) -> None:
        if (size, pixel_ratio) != (self.size, self.pixel_ratio):
            self.size, self.pixel_ratio, self._news = size, pixel_ratio, _SETTLING

    def handle(self, event: dict[str, Any]) -> None:
        with self._current():
            self._inputs.take(event)
        self._news = max(self._news, 1 if event["event_type"] == "pointer_move" else _SETTLING)

    def refresh(self) -> None:
        self._news = max(self._news, 1)

    def ask_to_close(self) -> None:
        if self._editing:
            self.panels.after_typing(self.panels.dialogs.quit)
        else:
            self.panels.dialogs.quit()
        self._news = _SETTLING

    def draw(self, target: Any, format: str) -> None:
        """Draw a frame on a canvas' texture."""
        with self._current():
            self._gui = self._gui or GuiRenderer(format)
            self._gui.draw(self._frame(self._gui), target)

    def picture(self) -> NDArray[np.uint8]:
        """Draw a frame offscreen, and return it as RGBA."""
        with self._current():
            gui = self._gui = self._gui or GuiRenderer()
            gui.draw(self._frame(gui), target := gui.offscreen(self.size))
            return gui.read(target)

    @contextmanager
    def _current(self) -> Iterator[None]:
        with gpu.lock:
            while _retired:  # the collector may run in any thread, and in the middle of a frame
                imgui.destroy_context(_retired.pop())
            imgui.set_current_context(self._context)
            try:
                yield
            except BaseException:
                if self._context.within_frame_scope:  # or ImGui refuses to begin the next
                    imgui.end_frame()
                raise

    def _state(self) -> object:
        session = self.session
        frames = session.viewpoint.picture.frames  # a snapshot draws over the viewer's picture
        return session.viewpoint.state, session.picked, self.stage.size, self.pixel_ratio, frames

    def _is_animated(self) -> bool:
        session = self.session
        return session.viewpoint.picture.is_animated and session.scene.animation_time is None

    def _is_busy(self) -> bool:
        session = self.session
        return bool(
            self._news
            or self._inputs.held
            or self._on_frame
            or session.playing
            or (session.job and session.job.ready)
            or self._is_animated()
            or session.computed.has_news
            or session.viewpoint.picture.has_news
            or self._state() != self._seen
        )

    def _frame(self, gui: GuiRenderer) -> Any:
        """ImGui takes one click or key a pass, so passes run until none is left to fall behind."""
        session, self.resting = self.session, not self._is_busy()
        if self._on_frame and not session.attempt(self._on_frame):
            self._on_frame = None
        if not self._editing:
            session.history.absorb()
        if session.job:
            self._news = max(self._news, _SETTLING * session.job.ready)
            session.work()
        for _ in range(_MOST_PASSES):
            self._pass()
            self._news = max(self._news - 1, _SETTLING * bool(self._inputs.queued))
            if not self._news:
                break
            imgui.end_frame()
        else:
            self._pass()
        graphics = session.viewpoint.graphics
        bars = graphics.bars
        with session.guarded():
            self._show_scene(gui)
        self._news = max(self._news, int(graphics.bars != bars))  # for the panel to state
        self._seen = self._state()
        self._last_change = self._last_change if self.resting else time.monotonic()
        imgui.render()
        return imgui.get_draw_data()

    def _pass(self) -> None:
        io, now, session = imgui.get_io(), time.monotonic(), self.session
        width, height = (side / self.pixel_ratio for side in self.size)
        io.display_size = imgui.ImVec2(width + 1e-3, height + 1e-3)
        io.display_framebuffer_scale = imgui.ImVec2(self.pixel_ratio, self.pixel_ratio)
        io.delta_time, self._last_pass = max(now - self._last_pass, 1e-4), now
        imgui.new_frame()
        self.widgets.places = None if self.widgets.places is None else {}
        right, bottom = 0.0, 0.0
        with session.guarded():
            may_keep = self.stage.is_dragged and self.widgets.places is None
            left, bottom = self.panels.lay_out(width, height, self._inputs.has_keys, may_keep)
            right = self.dock.width_in(width - left)
            width -= right
            self.stage.corner = np.array([round(left * self.pixel_ratio) / self.pixel_ratio, 0])
            self.stage.size = max(math.ceil(width - left), 1), max(math.ceil(height - bottom), 1)
            session.viewpoint.view_at(self._pixels(1), self.pixel_ratio)
        self.stage.interact()
        if right and self._gui:  # after the pointer has acted, so that a diagram is never behind
            room = Box(width, 0, right, height - bottom)
            self.dock.show(room, self._gui.bitmap, self.stage.is_dragged)
        self._inputs.after_pass()
        self._editing = imgui.is_any_item_active()
        if not self._editing:
            session.history.commit()

    def _pixels(self, share: float) -> tuple[int, int]:
        width, height = (max(round(side * self.pixel_ratio * share), 1) for side in self.stage.size)
        return min(width, LARGEST_TEXTURE), min(height, LARGEST_TEXTURE)

    def _show_scene(self, gui: GuiRenderer) -> None:
        """A change by itself is drawn exactly at once, and a run of them once it has ended."""
        session, picture = self.session, self.session.viewpoint.picture
        changed = self._state() != self._drawn[0] or picture.has_news
        moving = not self.resting and (self._editing or bool(imgui.get_io().mouse_wheel))
        is_quiet = self.resting or time.monotonic() - self._scene_changed > _REST
        exact = is_quiet and not moving and (changed or self._is_rough)
        paused = session.job and session.job.modal and self._picture
        if not paused and (changed or exact or self._is_animated()):
            with session.guarded():
                self._draw_scene(moving, exact)
            if changed:
                self._scene_changed, self._is_rough = time.monotonic(), True
            self._is_rough &= not exact
        if self._picture:
            far = self.stage.corner + np.divide(self._pixels(1), self.pixel_ratio)
            pen = imgui.get_background_draw_list()
            pen.add_image(gui.reference(self._picture), self.stage.corner.tolist(), far.tolist())
            if not paused:
                self.stage.decorate()

    def _draw_scene(self, moving: bool, exact: bool) -> None:
        session, share = self.session, _SHARES[self._coarseness] if moving else 1.0
        picture, start, before = session.viewpoint.picture, time.monotonic(), self._drawn[1]
        picture.extras = session.picked.highlight() if session.picked else ()
        picture.worded = in_panel_words
        try:
            view = session.viewpoint.camera.view(self._pixels(share), share * self.pixel_ratio)
            self._picture = picture.texture(view, exact)
        finally:
            picture.extras, picture.worded = (), str
            self._drawn = self._state(), share
        if moving and gpu.device.is_software and share == before:  # a new size costs more at first
            gpu.device.flush()
            taken = time.monotonic() - start
            step = int(taken > _SLOW) - int(taken < 0.4 * _SLOW)
            self._coarseness = int(np.clip(self._coarseness + step, 0, len(_SHARES) - 1))


_retired: list[Any] = []
