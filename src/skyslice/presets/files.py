"""A scene for any mix of files."""

from skyslice.errors import ArgumentError
from skyslice.io.fields.opening import open_fields
from skyslice.io.files import InputFile
from skyslice.io.tracks.opening import holds_tracks, open_tracks
from skyslice.live import Scene, VerticalSection
from skyslice.presets.request import WORLDS, Request
from skyslice.presets.sections import add_sections
from skyslice.presets.tracks import add_tracks, usual_world
from skyslice.scene.worlds import Map


def scene_of(files: list[InputFile], request: Request) -> Scene:
    track_files = [file for file in files if holds_tracks(file)]
    model_files = [file.path for file in files if file not in track_files]
    tracks = [open_tracks(file.path, **request.track_options) for file in track_files]
    if not model_files and (
        request.levels or request.paths or request.fill or request.contours or request.barbs
    ):
        raise ArgumentError("Sections need model fields, and these files hold tracks alone.")
    if request.crs and request.world not in (None, "map"):
        raise ArgumentError(f"--crs is for a map, and not for --world {request.world}.")
    usual = WORLDS[request.world or usual_world(tracks, bool(model_files))]
    world = Map(request.crs) if request.crs else usual()
    scene = Scene(world, title=request.title, time=request.time, member=request.member)
    scene.plan = bool(request.levels and request.paths and not request.view)
    if isinstance(request.view, tuple):
        scene.camera.frame(*request.view)
    if model_files:
        add_sections(scene, open_fields(model_files, coefficients=request.coefficients), request)
    add_tracks(scene, tracks, request)
    chart = (
        not (request.view or tracks or request.world) and len(scene.layers) == 1 + request.orography
    )
    if request.view == "top" or (chart and not request.paths):  # one map alone is a chart
        scene.camera.orthographic = True
        scene.camera.frame(0, 90)
    elif request.view == "side":
        if not (walls := scene.shown(VerticalSection)):
            raise ArgumentError("--view side faces a cross-section. Give one with --path.")
        scene.face(walls[0])
    return scene
