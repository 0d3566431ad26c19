"""The part of the viewer that shows the scene, and what the pointer does there."""

import numpy as np
from imgui_bundle import imgui

from skyslice.app import handles, look, new_layers, readout, steering, waypoints
from skyslice.app.handles import Handle, LevelHandle, PathHandle
from skyslice.app.session import Session
from skyslice.app.widgets import Widgets, plain, window
from skyslice.base.arrays import Floats
from skyslice.layers.sections.walls import VerticalSection
from skyslice.scene.camera import View
from skyslice.scene.probing import Place, place_at

_ANY_BUTTON = (
    imgui.ButtonFlags_.mouse_button_left
    | imgui.ButtonFlags_.mouse_button_right
    | imgui.ButtonFlags_.mouse_button_middle
)
_BACKDROP = (
    imgui.WindowFlags_.no_background
    | imgui.WindowFlags_.no_bring_to_front_on_focus
    | imgui.WindowFlags_.no_scrollbar
    | imgui.WindowFlags_.no_scroll_with_mouse
)
_CLICK = 3  # pixels that the pointer may stray in one


class Stage:
    """Each frame: `interact`, then the scene is drawn, then `decorate`."""

    def __init__(self, session: Session, widgets: Widgets) -> None:
        self._session, self._widgets = session, widgets
        self.corner, self.size = np.zeros(2), (1, 1)
        self.handles: list[Handle] = []
        self.readout: list[str] = []
        self.pressed: Floats | None = None  # where a button went down
        self.moved = False
        self._pointer: Floats | None = None
        self._handle: Handle | None = None  # under the pointer, or held
        self._menu: tuple[Handle | None, Place | None] = None, None
        self._followed: Floats | None = None

    @property
    def view(self) -> View:
        return self._session.viewpoint.camera.view(self.size)

    def interact(self) -> None:
        with window("stage", (self.corner[0], 0), self.size, _BACKDROP):
            imgui.set_cursor_pos((0, 0))
            imgui.invisible_button("scene", self.size, _ANY_BUTTON)
            self._widgets.note("scene")
            before, here = self._pointer, np.array(tuple(imgui.get_mouse_pos())) - self.corner
            self._pointer = here if imgui.is_item_hovered() or imgui.is_item_active() else None
            with self._session.guarded():
                self._respond(here, here - (here if before is None else before))
                self._follow()
            with self._widgets.popup("here") as opened:
                if opened:
                    self._offer(*self._menu)

    def decorate(self) -> None:
        session, view, pen = self._session, self.view, imgui.get_background_draw_list()
        shown = session.viewpoint.renderer.shown
        handle, layout, self.readout = self._handle, session.scene.layout(), []
        dragging = self.pressed is not None and self.moved
        layers = ([handle.layer] if handle else []) if dragging else session.scene.layers
        self.handles = handles.handles_of(session.scene, view, layers)
        pen.push_clip_rect(self.corner.tolist(), (self.corner + self.size).tolist())
        if handle and layout and self._is_current(handle):
            self._line(handles.outline(handle, layout, view))
            self.readout = _about(handle, self.pressed is not None)
        elif (
            self._pointer is not None
            and self.pressed is None
            and (place := place_at(shown, view, *self._pointer))
        ):
            self.readout = readout.lines_at(shown, place)
        for each in self.handles:
            self._knob(each)
        if self.readout and self._pointer is not None:
            self._box(self._pointer, "\n".join(map(plain, self.readout)))
        pen.pop_clip_rect()

    def _respond(self, here: Floats, shift: Floats) -> None:
        session, io = self._session, imgui.get_io()
        if self.pressed is None:
            free = self._pointer is not None
            self._handle = (
                handles.handle_at(self.handles, session.scene, self.view, here) if free else None
            )
        if imgui.is_item_activated():
            self.pressed, self.moved = here, False
            if self._handle:
                session.selected = self._handle.layer
            if imgui.is_mouse_double_clicked(0) and isinstance(self._handle, PathHandle):
                self._insert_or_delete(self._handle)
        elif self.pressed is not None:
            if not self.moved and np.hypot(*(here - self.pressed)) > _CLICK:
                self.moved, shift = True, here - self.pressed
            if self.moved and shift.any():
                self._drag(here - self.pressed, shift)
            if not imgui.is_item_active():
                self.pressed = None
                if not self.moved:
                    self._click(here)
        if self._pointer is not None and io.mouse_wheel:
            pixel = None if session.following else here
            steering.zoom(session.viewpoint.camera, session.scene, self.view, pixel, io.mouse_wheel)
        on_waypoint = isinstance(self._handle, PathHandle) and len(self._handle.indices) == 1
        if on_waypoint and not io.want_text_input and imgui.is_key_pressed(imgui.Key.delete, False):
            self._insert_or_delete(self._handle)  # type: ignore[arg-type]

    def _drag(self, whole: Floats, latest: Floats) -> None:
        session, io = self._session, imgui.get_io()
        camera, left = session.viewpoint.camera, io.mouse_down[0] or imgui.is_mouse_released(0)
        camera.hold()  # or the world would be fitted anew under the pointer
        if left and self._handle and self._is_current(self._handle):
            snap = io.key_ctrl != (session.snapping and isinstance(self._handle, LevelHandle))
            self._handle.drag(session.scene.layout(), self.view, whole, snap)
        elif left and not io.key_shift:
            steering.orbit(camera, latest)
        else:
            self._handle = None
            steering.pan(camera, self.view, latest)

    def _click(self, here: Floats) -> None:
        from skyslice.app.picked import Picked  # numba is slow to import
        from skyslice.scene.picking import pick

        session, view = self._session, self.view
        place = place_at(session.scene, view, *here)
        if imgui.is_mouse_released(1):
            self._menu = self._handle, place
            imgui.open_popup("here")
        elif not self._handle:
            hit = pick(session.scene, view, here[0], here[1], radius=5)
            if (
                hit
                and place
                and place.section
                and place.section.fill
                and place.section.opacity == 1
            ):
                behind = (hit.position - place.position) @ view.axes[2] > 12 * view.pixel_at_target
                hit = None if behind and not getattr(hit.layer, "xray", False) else hit
            session.picked, session.following = Picked(hit) if hit else None, False
            session.selected = hit.layer if hit else (place and place.section) or session.selected

    def _insert_or_delete(self, handle: PathHandle) -> None:
        self._handle, self.moved, self.handles = None, True, []
        self._session.viewpoint.camera.hold()
        if len(handle.indices) == 2:
            handle.insert()
        else:
            waypoints.delete(handle.layer, handle.indices[0])

    def _offer(self, handle: Handle | None, place: Place | None) -> None:
        session, item = self._session, self._widgets.item
        if isinstance(handle, PathHandle):
            item(
                "Insert a waypoint" if len(handle.indices) == 2 else "Delete this waypoint",
                lambda: self._insert_or_delete(handle),
            )
        wall = session.selected
        if place and not handle and isinstance(wall, VerticalSection) and waypoints.points_of(wall):
            item(
                "Extend the path to here",
                lambda: waypoints.insert(wall, len(wall.waypoints), waypoints.rounded(*place[1:3])),
            )
        if place and place.pressure and session.data:
            item(
                "Start a parcel here",
                lambda: new_layers.add(session, lambda _: new_layers.parcel_at(session, place)),
            )
        if section := handle.layer if handle else place and place.section:
            item("Face this section", lambda: session.viewpoint.face(section))
        if place:
            camera = session.viewpoint.camera
            item("Centre here", lambda: camera.pan(place.position - camera.target))
        item("Reset the view", session.viewpoint.reset)

    def _follow(self) -> None:
        session = self._session
        if session.picked and session.picked.pick.layer not in session.scene.shown(
            type(session.picked.pick.layer)
        ):
            session.picked = None
        session.following &= bool(session.picked)
        position = (
            session.picked.position(session.scene) if session.picked and session.following else None
        )
        if position is not None:
            camera = session.viewpoint.camera
            if (
                shift := position - (camera.target if self._followed is None else self._followed)
            ).any():
                camera.pan(shift)
        self._followed = position

    def _is_current(self, handle: Handle) -> bool:
        """A key or a program may have taken away what the pointer holds."""
        there = isinstance(handle, LevelHandle) or handle.indices[-1] < len(handle.layer.waypoints)
        return there and handle.layer in self._session.scene.layers

    def _line(self, pixels: Floats) -> None:
        usable = pixels[np.all(np.abs(pixels) < 1e5, axis=1)] + self.corner
        kept = np.vstack([usable[:: len(usable) // 400 + 1], usable[-1:]])
        imgui.get_background_draw_list().add_polyline(
            kept.tolist(), look.packed(look.ACTIVE), thickness=2.5, flags=0
        )

    def _knob(self, handle: Handle) -> None:
        pen, (x, y), held = (
            imgui.get_background_draw_list(),
            handle.pixel + self.corner,
            self._handle,
        )
        lit = (
            held
            and held.layer == handle.layer
            and set(getattr(handle, "indices", ())) <= set(getattr(held, "indices", ()))
        )
        fill, paper = look.packed(look.ACTIVE if lit else look.ACCENT), look.packed(look.PAPER)
        radius = 10 if isinstance(handle, LevelHandle) else 5
        pen.add_circle_filled((x, y), radius + 1.5, paper)
        pen.add_circle_filled((x, y), radius, fill)
        for up in (1, -1) if isinstance(handle, LevelHandle) else ():
            pen.add_triangle_filled(
                (x, y + 7 * up), (x + 4 * up, y + 1.5 * up), (x - 4 * up, y + 1.5 * up), paper
            )

    def _box(self, pointer: Floats, text: str) -> None:
        pen, size = (
            imgui.get_background_draw_list(),
            np.add(tuple(imgui.calc_text_size(text)), (14, 10)),
        )
        beside = np.where(pointer + 18 + size < self.size, pointer + 18, pointer - 10 - size)
        corner = np.round(self.corner + np.maximum(beside, 0))
        pen.add_rect_filled(tuple(corner), tuple(corner + size), look.packed(look.INK, 0.88), 4)
        pen.add_text(tuple(np.add(corner, (7, 5))), look.packed(look.PAPER), text)


def _about(handle: Handle, held: bool) -> list[str]:
    if isinstance(handle, LevelHandle):
        return [readout.pressure_text(handle.layer.pressure or 1)] + [
            "Drag up or down; Ctrl snaps"
        ] * (not held)
    wall, (first, *second) = handle.layer, handle.indices
    if not second:
        return [readout.place_text(*wall.waypoints[first])] + [
            "Drag to move; double-click to delete"
        ] * (not held)
    length = np.ptp(wall.columns.distance[wall.columns.waypoints[first : first + 2]])
    return [f"{length / 1000:,.0f} km"] + ["Drag the leg; double-click for a new waypoint"] * (
        not held
    )
