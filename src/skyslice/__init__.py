"""Weather maps, cross-sections and trajectories in one live 3-D scene.

Angles are degrees, pairs are (lon, lat), pressures are hPa, lengths are metres and times are UTC.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from skyslice.api import Scene as Scene
    from skyslice.api import Viewpoint as Viewpoint
    from skyslice.api import demo_scene as demo_scene
    from skyslice.api import load_scene as load_scene
    from skyslice.base.errors import ArgumentError as ArgumentError
    from skyslice.base.errors import FileError as FileError
    from skyslice.base.errors import GraphicsError as GraphicsError
    from skyslice.base.errors import OutOfRangeError as OutOfRangeError
    from skyslice.base.errors import RequestError as RequestError
    from skyslice.base.errors import SkysliceError as SkysliceError
    from skyslice.base.errors import UnknownNameError as UnknownNameError
    from skyslice.fields.collection import Fields as Fields
    from skyslice.fields.field import Field as Field
    from skyslice.fields.synthetic import demo_fields as demo_fields
    from skyslice.fields.wind import Wind as Wind
    from skyslice.io.fields.opening import open_fields as open_fields
    from skyslice.io.tracks.opening import open_tracks as open_tracks
    from skyslice.io.tracks.saving import save_tracks as save_tracks
    from skyslice.live import HorizontalSection as HorizontalSection
    from skyslice.live import Orography as Orography
    from skyslice.live import VerticalSection as VerticalSection
    from skyslice.live import set_memory_budget as set_memory_budget
    from skyslice.saving.workers import use_cluster as use_cluster
    from skyslice.scene.camera import Camera as Camera
    from skyslice.scene.colors import ColorScale as ColorScale
    from skyslice.scene.earth import Earth as Earth
    from skyslice.scene.lines.chain import LineChain as LineChain
    from skyslice.scene.lines.styles import Dashes as Dashes
    from skyslice.scene.lines.styles import Highlight as Highlight
    from skyslice.scene.lines.styles import Marker as Marker
    from skyslice.scene.lines.styles import Trail as Trail
    from skyslice.scene.lines.styles import TrailPart as TrailPart
    from skyslice.scene.section_styles import Contours as Contours
    from skyslice.scene.section_styles import Fill as Fill
    from skyslice.scene.section_styles import spaghetti as spaghetti
    from skyslice.scene.trajectories.layer import Trajectories as Trajectories
    from skyslice.scene.trajectories.parcels import Parcels as Parcels
    from skyslice.scene.wind_styles import Arrows as Arrows
    from skyslice.scene.wind_styles import Barbs as Barbs
    from skyslice.scene.wind_styles import Streambarbs as Streambarbs
    from skyslice.scene.worlds import Globe as Globe
    from skyslice.scene.worlds import Map as Map
    from skyslice.scene.worlds import Space as Space
    from skyslice.tracks.parcels.computing import compute_parcels as compute_parcels
    from skyslice.tracks.parcels.seeds import box_seeds as box_seeds
    from skyslice.tracks.routes import Route as Route
    from skyslice.tracks.synthetic import demo_tracks as demo_tracks
    from skyslice.tracks.tracks import Tracks as Tracks

# Each name is imported on first use, so that importing skyslice costs nothing.
_NAMES = {
    "base.errors": "ArgumentError FileError GraphicsError OutOfRangeError SkysliceError "
    "RequestError UnknownNameError",
    "fields.collection": "Fields",
    "fields.field": "Field",
    "fields.synthetic": "demo_fields",
    "fields.wind": "Wind",
    "io.fields.opening": "open_fields",
    "io.tracks.opening": "open_tracks",
    "live": "HorizontalSection Orography VerticalSection set_memory_budget",
    "io.tracks.saving": "save_tracks",
    "api": "Scene Viewpoint demo_scene load_scene",
    "scene.camera": "Camera",
    "scene.colors": "ColorScale",
    "scene.earth": "Earth",
    "scene.lines.chain": "LineChain",
    "scene.lines.styles": "Dashes Highlight Marker Trail TrailPart",
    "scene.section_styles": "Contours Fill spaghetti",
    "scene.trajectories.parcels": "Parcels",
    "saving.workers": "use_cluster",
    "tracks.parcels.computing": "compute_parcels",
    "tracks.parcels.seeds": "box_seeds",
    "tracks.routes": "Route",
    "scene.trajectories.layer": "Trajectories",
    "scene.wind_styles": "Arrows Barbs Streambarbs",
    "scene.worlds": "Globe Map Space",
    "tracks.synthetic": "demo_tracks",
    "tracks.tracks": "Tracks",
}
_MODULE_OF = {name: module for module, names in _NAMES.items() for name in names.split()}

__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return importlib.import_module("importlib.metadata").version(__name__)
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'skyslice' has no attribute {name!r}")
    from skyslice.base.interrupts import uninterrupted  # a library imported by half stays broken

    module = uninterrupted(importlib.import_module)(f"skyslice.{_MODULE_OF[name]}")
    globals()[name] = getattr(module, name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted(__all__)
