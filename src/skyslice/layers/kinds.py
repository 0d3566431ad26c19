"""The registry, with the built-in kinds in it. Whoever imports it from here finds them there."""

from skyslice.layers.bodies import layer as _bodies  # noqa: F401
from skyslice.layers.chains import layer as _chains  # noqa: F401
from skyslice.layers.comparisons import layer as _comparisons  # noqa: F401
from skyslice.layers.craft import layer as _craft  # noqa: F401
from skyslice.layers.earth import layer as _earth  # noqa: F401
from skyslice.layers.evolutions import layer as _evolutions  # noqa: F401
from skyslice.layers.isosurfaces import layer as _isosurfaces  # noqa: F401
from skyslice.layers.overlays import layer as _overlays  # noqa: F401
from skyslice.layers.poles import layer as _poles  # noqa: F401
from skyslice.layers.satellites import layer as _satellites  # noqa: F401
from skyslice.layers.sections import levels as _levels  # noqa: F401
from skyslice.layers.sections import walls as _walls  # noqa: F401
from skyslice.layers.soundings import layer as _soundings  # noqa: F401
from skyslice.layers.sunlight import layer as _sunlight  # noqa: F401
from skyslice.layers.sunlight import night as _night  # noqa: F401
from skyslice.layers.time_sections import layer as _time_sections  # noqa: F401
from skyslice.layers.trajectories import layer as _trajectories  # noqa: F401
from skyslice.layers.volumes import layer as _volumes  # noqa: F401
from skyslice.scene.registry import kind_named, register_layer, register_panel, stored_kind

__all__ = ["kind_named", "register_layer", "register_panel", "stored_kind"]
