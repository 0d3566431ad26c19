"""The viewer's views: one, or several side by side, with their cameras and times linked."""

import itertools
from collections.abc import Iterator

import numpy as np
from imgui_bundle import imgui

from skyslice.app.panes import Pane
from skyslice.controls import look
from skyslice.controls.session import Session
from skyslice.controls.widgets import Widgets
from skyslice.render.gui import GuiRenderer
from skyslice.saving import side_by_side
from skyslice.viewpoint import Viewpoint


class Views:
    """The panels and the keys act on the `active` view, which is the one last clicked."""

    def __init__(self, session: Session, widgets: Widgets) -> None:
        self._session, self._widgets = session, widgets
        self.panes = [Pane(session, widgets, "scene")]
        self._numbers = itertools.count(2)
        self._leader = self.panes[0].viewpoint  # whose camera the others follow
        # As they were when they were last linked: each camera's revision, and each scene's time.
        self._cameras: dict[Viewpoint, int] = {}
        self._times: dict[Viewpoint, object] = {}
        self._followed: object = None

    @property
    def active(self) -> Pane:
        for pane in self.panes:
            if pane.viewpoint is self._session.viewpoint:
                return pane
        return self.panes[0]

    def state(self) -> object:
        """Return a value that changes whenever any view would."""
        return [pane.state() for pane in self.panes], self._session.picked

    def has_news(self) -> bool:
        return any([pane.is_animated or pane.viewpoint.picture.has_news for pane in self.panes])

    def arrange(self, left: float, size: tuple[int, int], pixel_ratio: float) -> None:
        """Give each view its part of the room beside the panels."""
        wanted = side_by_side.views_of(self._session.first)
        if wanted != [pane.viewpoint for pane in self.panes]:
            self._change_to(wanted)
        for pane, (x, y, width, height) in zip(
            self.panes, side_by_side.tiles_for(len(wanted), size), strict=True
        ):
            corner = [round(each * pixel_ratio) / pixel_ratio for each in (left + x, y)]
            pane.stage.corner, pane.stage.size = np.array(corner), (width, height)
            pane.pixel_ratio = pixel_ratio
            pane.viewpoint.view_at(pane.pixels(1), pixel_ratio)

    def interact(self) -> None:
        if len(self.panes) == 1:
            self.panes[0].stage.echo = None
            self.panes[0].stage.interact()
            return
        for pane in self._each():
            pane.stage.interact()
        for pane in self.panes:
            if pane.stage.pressed is not None:
                self._session.turn_to(pane.viewpoint)
        with self._session.guarded():
            self._link()

    def show(self, gui: GuiRenderer, resting: bool, moving: bool) -> None:
        if len(self.panes) == 1:
            self.panes[0].show(gui, resting, moving, 1)
            return
        pen, near = imgui.get_background_draw_list(), self.panes[0].stage.corner
        far = np.max([pane.stage.corner + pane.stage.size for pane in self.panes], axis=0)
        pen.add_rect_filled(near.tolist(), far.tolist(), look.packed(look.BETWEEN))
        for pane in self._each():
            pane.show(gui, resting, moving, len(self.panes))
        stage = self.active.stage
        corners = (stage.corner + 1).tolist(), (stage.corner + stage.size - 1).tolist()
        pen.add_rect(*corners, look.packed(look.ACCENT), thickness=2)

    def with_diagrams(self) -> Viewpoint:
        """Return the view whose diagrams are shown. Their room stays when another is clicked."""
        active = self._session.viewpoint
        for view in [active, *[pane.viewpoint for pane in self.panes]] if self.panes[1:] else ():
            if any(layer.has_diagram for layer in view.scene.visible_layers):
                return view
        return active

    def _each(self) -> Iterator[Pane]:
        """Yield each pane while the session is turned to it."""
        for pane in self.panes:
            with self._session.turned_to(pane.viewpoint):
                yield pane

    def _change_to(self, wanted: list[Viewpoint]) -> None:
        session, known = self._session, {pane.viewpoint: pane for pane in self.panes}
        active = session.viewpoint if session.viewpoint in wanted else session.first
        for viewpoint in wanted:
            if viewpoint not in known:
                session.turn_to(viewpoint)
                known[viewpoint] = Pane(session, self._widgets, f"scene {next(self._numbers)}")
        self.panes = [known[viewpoint] for viewpoint in wanted]
        session.turn_to(active)
        session.keep_only(wanted)
        self._leader = self._leader if self._leader in wanted else session.first
        self._followed = None

    def _link(self) -> None:
        """The others follow whichever view has changed: the active one, if several have."""
        session = self._session
        views = [session.viewpoint, *[pane.viewpoint for pane in self.panes]]
        if side_by_side.is_linked(session.first.scene, "time"):
            times = {view: view.scene.moment[:2] for view in views}
            if times != self._times:
                known = [view for view in views if view in self._times] or [session.viewpoint]
                changed = [view for view in known if times[view] != self._times.get(view)]
                side_by_side.follow_time(views, (changed or known)[0])
                self._times = {view: view.scene.moment[:2] for view in views}
        else:
            self._times = {}
        has_linked_cameras = side_by_side.is_linked(session.first.scene, "camera")
        if has_linked_cameras:
            self._link_cameras(views)
        else:
            self._cameras, self._followed, self._leader = {}, None, session.viewpoint
        pointers = [each for pane in self.panes if (each := pane.stage.hovering) is not None]
        for pane in self.panes:
            pane.stage.echo = pointers[0] if pointers and has_linked_cameras else None

    def _link_cameras(self, views: list[Viewpoint]) -> None:
        """A leader that frames its content goes on doing so, and the others go with it."""
        known = [view for view in views if view in self._cameras]
        moved = [view for view in known if view._camera.revision != self._cameras[view]]
        self._leader = leader = moved[0] if moved else self._leader
        pane = next(each for each in self.panes if each.viewpoint is leader)
        view = leader.view_at(pane.pixels(1), pane.pixel_ratio)
        if moved or (view.key, [each.scene.layout() for each in views[1:]]) != self._followed:
            side_by_side.follow_camera(views[1:], leader)
            self._followed = view.key, [each.scene.layout() for each in views[1:]]
            self._cameras = {each: each._camera.revision for each in views}
