"""A volume of the synthetic Forecast's cloud water, with a camera move each frame.

That cloud covers less of the Earth than a real one, so three turned copies are added to it.
The peers are VTK's two ray casters, lit, with the same camera, colours and opacities. They get the
values already resampled to even heights, and take a sample a voxel, with no loss of quality while
the camera moves. `volumes.py 1` runs it on a grid of 1°, with no targets.
"""

import importlib.util
import sys
import time

import numpy as np
from stored_forecast import dataset_like
from timing import SIZE, frame_ms, median_ms, on_gpu, row, waiting_ms

import skyslice as ss

OPACITY = {5e-6: 0, 4e-5: 0.4, 2e-4: 0.85, 1e-3: 0.99}  # of 1 km, by kg/kg
HEIGHTS = 96  # of the peers' image


def cloud_field(resolution):
    like = ss.demo_fields(resolution, 137, days=0)["clwc"]
    volume = like.read(like.step_at(None, None))
    values = np.array(volume.values)
    for plane, own in zip(values, volume.values, strict=True):
        for share in (0.23, 0.47, 0.74):
            plane += np.roll(own, round(share * own.shape[1]), axis=1)
    dataset = dataset_like(like, volume.surface_pressure)
    dataset["clwc"] = ("time", "level", "lat", "lon"), values[None], {"units": like.units}
    return ss.open_fields(dataset)["clwc"], float((values.max(axis=0) > min(OPACITY)).mean())


def vtk_image(scene, field):
    """The field on even heights of the scene's map, in 16 bits and in kilometres of the scene."""
    import vtk
    from vtk.util.numpy_support import numpy_to_vtk

    layout = scene.layout()
    heights = np.linspace(*layout.height_of_pressure([1010, layout.top]), HEIGHTS)
    planes = [ss.HorizontalSection(p, field).values()["clwc"] for p in layout.pressure_at(heights)]
    values = np.nan_to_num(np.array(planes) / max(OPACITY)).clip(0, 1)
    values = np.roll(values, values.shape[2] // 2, axis=2)  # the map starts at the date line
    image, (left, right, bottom, top) = vtk.vtkImageData(), layout.bounds
    sizes = right - left, top - bottom, heights[-1] - heights[0]
    image.SetDimensions(values.shape[::-1])
    image.SetOrigin(np.array([left, bottom, heights[0]]) / 1000)
    image.SetSpacing(np.divide(sizes, np.subtract(values.shape[::-1], 1)) / 1000)
    image.GetPointData().SetScalars(numpy_to_vtk(np.uint16(32767 * values).ravel(), deep=True))
    return image


def vtk_frames(scene, image, mapper):
    """Return a function that moves the camera and draws, and the window."""
    import vtk

    opacity, colors = vtk.vtkPiecewiseFunction(), vtk.vtkColorTransferFunction()
    for value, own in OPACITY.items():
        opacity.AddPoint(32767 * value / max(OPACITY), own)
    colors.AddRGBPoint(0, 0.97, 0.98, 1)
    colors.AddRGBPoint(32767, 0.03, 0.19, 0.42)
    volume, renderer, window = vtk.vtkVolume(), vtk.vtkRenderer(), vtk.vtkRenderWindow()
    look = volume.GetProperty()
    look.SetScalarOpacity(opacity)
    look.SetScalarOpacityUnitDistance(scene.layout().exaggeration)
    look.SetColor(colors)
    look.SetInterpolationTypeToLinear()
    look.ShadeOn()
    mapper.SetInputData(image)
    mapper.AutoAdjustSampleDistancesOff()
    mapper.SetSampleDistance(np.mean(image.GetSpacing()))
    volume.SetMapper(mapper)
    renderer.AddVolume(volume)
    window.SetOffScreenRendering(True)
    window.SetMultiSamples(0)
    window.SetSize(*SIZE)
    window.AddRenderer(renderer)
    view, camera = ss.Viewpoint(scene, scene.camera).view_at(SIZE, 1), renderer.GetActiveCamera()
    camera.SetPosition(view.eye / 1000)
    camera.SetFocalPoint(view.eye / 1000 + view.axes[2] * np.linalg.norm(view.eye) / 1000)
    camera.SetViewUp(-view.axes[1])
    camera.SetViewAngle(2 * np.degrees(np.arctan(SIZE[1] / 2 / view.focal)))

    def frame(index):
        camera.Azimuth(0.2 * np.cos(index))
        renderer.ResetCameraClippingRange()
        window.Render()
        window.WaitForCompletion()

    return frame, window


def measure_vtk(scene, field):
    import vtk

    image = vtk_image(scene, field)
    mappers = {"CPU": vtk.vtkFixedPointVolumeRayCastMapper, "OpenGL": vtk.vtkGPUVolumeRayCastMapper}
    return {
        name: median_ms(vtk_frames(scene, image, mapper())[0], warm_up=1)
        for name, mapper in mappers.items()
    }


def measure(resolution):
    (field, cover), has_targets = cloud_field(resolution), resolution == 0.25
    scene, name = ss.Scene(ss.Map()), f"Cloud at {resolution:g}°"
    cloud = scene.add(ss.VolumeRendering(ss.Fill(field, "Blues"), OPACITY, top=800))
    scene.draw(SIZE)  # so that compiling is not counted
    cloud.top, start = None, time.perf_counter()
    scene.draw(SIZE)
    first = 1000 * (time.perf_counter() - start)

    def move_camera(index):
        scene.camera.orbit(0.2 * np.cos(index), 0)
        scene.draw(SIZE)

    def new_opacity(index):
        cloud.opacity = OPACITY | {4e-5: 0.4 + 0.1 * np.sin(0.7 * index + 0.3)}
        scene.draw(SIZE)

    most = 12 if has_targets and on_gpu() else None
    row(f"{name}, the columns that have any", 100 * cover, unit="%")
    row(f"{name}, a step resampled, and its frame", first)
    ours = frame_ms(move_camera)
    row(f"{name}, a camera move", ours, most=most)
    if on_gpu():
        row("… of which waiting for the adapter", waiting_ms(move_camera))
    if importlib.util.find_spec("vtk") and not on_gpu():
        for kind, theirs in measure_vtk(scene, field).items():
            times = 1 if has_targets else None
            row(
                f"{name}, a camera move, beside its {kind} mapper", ours, "VTK", theirs, times=times
            )
    row(f"{name}, a new opacity and its frame", frame_ms(new_opacity))
    scene.world = ss.Globe()
    scene.camera.frame()
    row(f"{name}, a camera move round the globe", frame_ms(move_camera), most=most)


if __name__ == "__main__":
    measure(float(sys.argv[1]) if sys.argv[1:] else 0.25)
