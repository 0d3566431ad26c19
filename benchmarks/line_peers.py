"""pygfx and VTK, each without anti-aliasing, drawing offscreen and waited for."""

import numpy as np
from line_scenes import FOV, WIDTH, eye_at
from timing import SIZE
from vtk_windows import window_for


def pygfx_frames(xyz, values=None):
    import pygfx

    target = pygfx.Texture(dim=2, size=(*SIZE, 1), format="rgba8unorm")
    renderer = pygfx.WgpuRenderer(target, pixel_scale=1, ppaa="none")
    data, paint = {"positions": xyz.astype(np.float32)}, {"color": "white"}
    if values is not None:
        low, high = np.nanmin(values), np.nanmax(values)
        data["texcoords"] = np.nan_to_num((values - low) / (high - low)).astype(np.float32)
        paint = {"color_mode": "vertex_map", "map": pygfx.cm.plasma}
    scene = pygfx.Scene()
    scene.add(
        pygfx.Line(pygfx.Geometry(**data), pygfx.LineMaterial(thickness=WIDTH, aa=False, **paint))
    )
    # pygfx's field of view spans the mean of width and height.
    fov = 2 * np.degrees(np.arctan(np.tan(np.radians(FOV / 2)) * np.mean(SIZE) / SIZE[1]))
    camera = pygfx.PerspectiveCamera(fov, SIZE[0] / SIZE[1], depth_range=(1e6, 1e8))
    camera.world.reference_up = (0, 0, 1)

    def frame(index):
        camera.local.position = eye_at(index)
        camera.look_at((0, 0, 0))
        renderer.render(scene, camera, flush=False, clear=True)
        renderer.device.queue.on_submitted_work_done_sync()

    return frame


def vtk_frames(xyz):
    import vtk
    from vtk.util import numpy_support

    points, cells, line = vtk.vtkPoints(), vtk.vtkCellArray(), vtk.vtkPolyData()
    points.SetData(numpy_support.numpy_to_vtk(xyz.astype(np.float32), deep=True))
    indices = (np.array([0, len(xyz)]), np.arange(len(xyz)))
    cells.SetData(*(numpy_support.numpy_to_vtkIdTypeArray(each, deep=True) for each in indices))
    line.SetPoints(points)
    line.SetLines(cells)
    mapper, actor, renderer = vtk.vtkPolyDataMapper(), vtk.vtkActor(), vtk.vtkRenderer()
    mapper.SetInputData(line)
    mapper.StaticOn()
    actor.SetMapper(mapper)
    actor.GetProperty().SetLineWidth(WIDTH)
    actor.GetProperty().LightingOff()
    renderer.AddActor(actor)
    window = window_for(renderer)
    camera = renderer.GetActiveCamera()
    camera.SetViewUp(0, 0, 1)
    camera.SetViewAngle(FOV)
    camera.SetClippingRange(1e6, 1e8)

    def frame(index):
        camera.SetPosition(*eye_at(index))
        window.Render()
        window.WaitForCompletion()

    return frame
