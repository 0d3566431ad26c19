"""The registry, with the built-in kinds' panels in it. Only the viewer imports this."""

from skyslice.layers.bodies import panel as _bodies  # noqa: F401
from skyslice.layers.chains import panel as _chains  # noqa: F401
from skyslice.layers.comparisons import panel as _comparisons  # noqa: F401
from skyslice.layers.craft import panel as _craft  # noqa: F401
from skyslice.layers.evolutions import panel as _evolutions  # noqa: F401
from skyslice.layers.isosurfaces import panel as _isosurfaces  # noqa: F401
from skyslice.layers.overlays import panel as _overlays  # noqa: F401
from skyslice.layers.satellites import panel as _satellites  # noqa: F401
from skyslice.layers.sections import panel as _sections  # noqa: F401
from skyslice.layers.soundings import panel as _soundings  # noqa: F401
from skyslice.layers.sunlight import panel as _sunlight  # noqa: F401
from skyslice.layers.time_sections import panel as _time_sections  # noqa: F401
from skyslice.layers.trajectories import panel as _trajectories  # noqa: F401
from skyslice.layers.volumes import panel as _volumes  # noqa: F401
from skyslice.scene.registry import panel_of

__all__ = ["panel_of"]
