"""Lets a curtain go on in the viewer while a worker reads the wind that its route needs."""

import weakref
from dataclasses import replace
from functools import partial

from skyslice.base.errors import SkysliceError
from skyslice.scene.layer import Layer
from skyslice.tasks import requests
from skyslice.tracks.routes import Route


class AwaitedFlight:
    """A route that a worker is flying. Until it is done, `stand_in` is shown: in still air."""

    def __init__(self, route: Route, layer: Layer) -> None:
        self.route, self.stand_in = route, replace(route, wind=None, temperature=None)
        self._errors: list[SkysliceError] = []
        fly = partial(_fly, route, weakref.ref(layer), self._errors)
        self.request = requests.request(object(), "Flying the route", fly).start()

    @property
    def notice(self) -> str:
        why = self._errors[0] if self._errors else "The wind is being read."
        return f"{why} These times are for still air."


class _Done:
    nbytes = 0


def _fly(route: Route, reference: "weakref.ref[Layer]", errors: list[SkysliceError]) -> _Done:
    try:
        route.fly()
    except SkysliceError as error:
        errors.append(error)
        raise
    finally:
        if layer := reference():
            layer.invalidate(reason="its route was flown")
    return _Done()
