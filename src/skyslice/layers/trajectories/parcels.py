"""`Parcels`: trajectories that grow on screen while they are computed."""

import threading
import weakref
from functools import partial
from typing import Any

from skyslice.base.errors import RequestError
from skyslice.base.interrupts import uninterrupted
from skyslice.layers.trajectories.layer import Trajectories
from skyslice.tasks import requests
from skyslice.tracks.parcels.computing import Run
from skyslice.tracks.tracks import Tracks


class Parcels(Trajectories):
    """Takes `compute_parcels`' arguments, and returns at once. It is styled like `Trajectories`.

    `save` and `snapshot` wait for it, as does `result`.

    Examples
    --------
    >>> layer = ss.Scene().add(ss.Parcels(ss.demo_fields(5, 10), lon=0, lat=50, pressure=500))
    >>> len(layer.result()["lon"])
    49
    """

    def __init__(self, fields: Any, *arguments: Any, **options: Any) -> None:
        run = Run.of(fields, *arguments, **options)
        first = run.measured(run.first_points(run.members[0]))
        super().__init__(first, "pressure", 2 if len(run.seeds) < 100 else 1)
        self._share, self._own = 0.0, self.growing
        work = partial(_compute, run, weakref.ref(self))
        self._request = requests.request(object(), "Computing parcels", work).start()

    @property
    def request(self) -> requests.Request[Any]:
        return self._request

    def work(self) -> requests.Request[Any]:
        return self._request

    @property
    def share(self) -> float:
        """How much of the work is done, from 0 to 1."""
        return 1.0 if self._request.done else self._share

    def result(self) -> Tracks:
        """Wait until they are complete, and return them."""
        self._request.result()
        return self.tracks

    def stop(self) -> None:
        """Keep what has been computed, and compute no more."""
        self._own = None  # type: ignore[assignment]


class _Done:
    nbytes = 0


def _compute(run: Run, reference: "weakref.ref[Parcels]") -> _Done:
    """It ends early once nothing refers to the layer, or the layer has been given other tracks."""

    def wanted() -> Parcels:
        layer = reference()
        if (
            layer is None
            or layer._own is not layer.growing
            or not threading.main_thread().is_alive()
        ):
            raise _Stopped
        return layer

    def show(piece: Tracks, share: float) -> None:
        layer, piece = wanted(), run.measured(piece)
        if len(run.members) == 1:
            layer.extend(piece)
        else:
            layer.append(piece)
        layer._share = share

    @uninterrupted
    def start_again() -> None:
        layer = wanted()
        if len(layer.growing.pieces) > 1:  # an earlier attempt was interrupted
            layer.tracks = layer.first
            layer._own, layer._share = layer.growing, 0.0

    try:
        start_again()
        tracks, layer = run.compute(show), wanted()
        layer.tracks = tracks
        layer.stop()
    except _Stopped:
        pass
    return _Done()


class _Stopped(RequestError):
    pass
