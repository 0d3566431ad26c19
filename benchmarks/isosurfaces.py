"""The Jet scene: an isosurface of the synthetic Forecast's wind speed, with a new value each frame.

The axis reaches to the model's top, so that all levels are searched, as the peers search them.
`isosurfaces.py 1` runs it on a grid of 1°, with no targets.
"""

import importlib.util
import sys

import numpy as np
from stored_forecast import forecast_fields
from timing import SIZE, frame_ms, median_ms, on_gpu, row, waiting_ms
from vtk_windows import window_for

import skyslice as ss

SPEED = 40.5  # m/s, which gives about 1.5 million triangles at 0.25°
TOP = 10  # hPa


def value_at(index):
    return SPEED + 0.5 * np.sin(0.7 * index + 0.3)


def vtk_frames(contour, source):
    """Return a function that contours a data set at a new value, and draws that."""
    import vtk

    contour.SetInputData(source)
    contour.ComputeNormalsOn()
    contour.ComputeScalarsOff()
    mapper, actor, renderer = vtk.vtkPolyDataMapper(), vtk.vtkActor(), vtk.vtkRenderer()
    mapper.SetInputConnection(contour.GetOutputPort())
    actor.SetMapper(mapper)
    renderer.AddActor(actor)
    window = window_for(renderer)
    renderer.GetActiveCamera().Elevation(-55)
    renderer.ResetCamera(source.GetBounds())
    renderer.GetActiveCamera().Zoom(1.7)

    def frame(index):
        contour.SetValue(0, value_at(index))
        window.Render()
        window.WaitForCompletion()

    return frame


def measure_vtk(scene, field, volume):
    """Return the ms of its contour of the hybrid grid, and of flying edges in index space."""
    import vtk
    from vtk.util.numpy_support import numpy_to_vtk

    layout, grid, levels = scene.layout(), field.grid, field.levels
    positions = np.empty((*volume.values.shape, 3), np.float32)
    positions[:] = layout.position(grid.lon, grid.lat[:, None])
    for level, plane in enumerate(positions):
        plane[..., 2] = layout.height_of_pressure(volume.pressure_on(levels, level) / 100)
    points, hybrid, image = vtk.vtkPoints(), vtk.vtkStructuredGrid(), vtk.vtkImageData()
    points.SetData(numpy_to_vtk(positions.reshape(-1, 3)))
    hybrid.SetPoints(points)
    for source in (hybrid, image):
        source.SetDimensions(volume.values.shape[::-1])
        source.GetPointData().SetScalars(numpy_to_vtk(volume.values.ravel()))
    pairs = (vtk.vtkContourFilter(), hybrid), (vtk.vtkFlyingEdges3D(), image)
    return [median_ms(vtk_frames(*pair), warm_up=1) for pair in pairs]


def measure_scikit_image(volume):
    from skimage.measure import marching_cubes

    values = np.array(volume.values)  # it needs an array that it may write to
    return median_ms(lambda index: marching_cubes(values, value_at(index)), warm_up=0)


def measure(resolution):
    fields, has_targets = forecast_fields(resolution), resolution == 0.25
    speed, scene = fields.wind.speed, ss.Scene(ss.Map(top=TOP))
    jet = scene.add(ss.Isosurface(speed, SPEED))
    scene.draw(SIZE)

    def new_value(index):
        jet.value = value_at(index)
        scene.draw(SIZE)

    def move_camera(index):
        scene.camera.orbit(0.2 * np.cos(index), 0)
        scene.draw(SIZE)

    def most(on_a_gpu):
        return on_a_gpu if has_targets and on_gpu() else None

    name, volume = f"Jet at {resolution:g}°", speed.read(speed.step_at(None, None))
    row(f"{name}, its triangles", jet.mesh().sizes["triangle"], unit="triangles")
    ours = frame_ms(new_value)
    row(f"{name}, a new value and its frame", ours, most=most(8))
    if on_gpu():
        row("… of which waiting for the adapter", waiting_ms(new_value))
    row(f"{name}, a camera move", frame_ms(move_camera), most=most(4))
    meshed = median_ms(lambda index: jet.mesh())
    jet.color = fields["t"]
    row(f"{name}, a new value, coloured by temperature", frame_ms(new_value))
    jet.opacity = 0.8
    row("… and translucent, a camera move", frame_ms(move_camera))
    row(f"{name}, `mesh()`", meshed)
    work = f"{name}, a new value and its frame, beside"
    if importlib.util.find_spec("skimage"):
        row(f"{work} marching cubes alone", ours, "scikit-image", measure_scikit_image(volume))
    if importlib.util.find_spec("vtk") and not on_gpu():
        contoured, flown = measure_vtk(scene, speed, volume)
        times = 2 if has_targets else None
        row(f"{work} a contour of the hybrid grid", ours, "VTK", contoured, times=times)
        row(f"{work} flying edges in index space", ours, "VTK", flown)


if __name__ == "__main__":
    measure(float(sys.argv[1]) if sys.argv[1:] else 0.25)
