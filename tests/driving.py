"""Uses a viewer offscreen, through the events that a host would send."""

import time

import numpy as np

from skyslice.app.viewer import Viewer


class Driver:
    def __init__(self, scene, size=(1100, 800), ratio=1.0, **options):
        self.scene, self.viewer = scene, Viewer(scene._viewpoint, **options)
        self.session, self.stage = self.viewer.session, self.viewer.stage
        self.viewer.widgets.places = {}
        self.viewer.resize(size, ratio)
        self.settle()

    @property
    def errors(self):
        return [text for text, error in self.session.messages.items() if error]

    def frame(self):
        self.picture = self.viewer.picture()

    def settle(self):
        deadline, picture = time.monotonic() + 120, self.session.viewpoint.picture
        self.frame()
        while (
            self.session.job
            or picture.is_waiting
            or self.viewer._news
            or self.session.computed.is_waiting
        ):
            assert time.monotonic() < deadline
            self.frame() if self.viewer.wants_frame else time.sleep(0.005)

    def send(self, kind, at=None, modifiers=(), **rest):
        place = {} if at is None else {"x": float(at[0]), "y": float(at[1])}
        self.viewer.handle({"event_type": kind, "modifiers": modifiers, **place, **rest})

    def where(self, target):
        """A control by its name, or a pixel of the scene's picture."""
        if not isinstance(target, str):
            return self.stage.corner + target
        places = self.viewer.widgets.places
        assert target in places, (target, list(places), self.errors)
        return np.reshape(places[target], (2, 2)).mean(axis=0)

    def pixel(self, lon, lat, pressure=None):
        return self.stage.view.project(self.scene.position(lon, lat, pressure))

    def slider(self):
        """The pixel of the first level's knob."""
        return next(each.pixel for each in self.stage.handles.knobs if each.handle.step)

    def hover(self, target):
        self.send("pointer_move", self.where(target))
        self.frame()

    def click(self, target, button=1, count=1, modifiers=(), at=None):
        at = self.where(target) if at is None else at
        self.send("pointer_move", at + 40)  # or two clicks on one spot would be a double one
        self.send("pointer_move", at)
        self.forget_clicks()
        for kind in ("pointer_down", "pointer_up") * count:
            self.send(kind, at, modifiers, button=button)
        self.settle()

    def forget_clicks(self):
        self.viewer._last_pass -= 1

    def drag(self, start, end, button=1, modifiers=(), steps=2, each=lambda: None):
        start, end = self.where(start), self.where(end)
        self.forget_clicks()
        self.send("pointer_down", start, modifiers, button=button)
        self.frame()
        for at in np.linspace(start, end, steps + 1)[1:]:
            self.send("pointer_move", at, modifiers)
            self.frame()
            each()
        self.send("pointer_up", end, modifiers, button=button)
        self.settle()

    def press(self, key, *modifiers, settle=True):
        self.send("key_down", None, modifiers, key=key)
        self.send("key_up", None, modifiers, key=key)
        self.send("key_up", key="Shift")
        self.settle() if settle else self.frame()

    def type(self, name, text, end="Enter"):
        at = self.where(name)
        self.forget_clicks()
        for kind in ("pointer_down", "pointer_up"):
            self.send(kind, at, button=1)
        for key, modifiers in (("a", ["Control"]), ("Backspace", [])):
            self.send("key_down", None, modifiers, key=key)
            self.send("key_up", None, modifiers, key=key)
        self.send("char", data=text)
        self.press(end)

    def choose(self, name, option):
        self.click(name)
        places = self.viewer.widgets.places
        self.click(next((each for each in places if each.startswith(f"{name}/{option}")), option))
