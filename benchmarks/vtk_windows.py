"""The window in which VTK is timed as a peer."""

from timing import SIZE


def window_for(renderer):
    """Return an offscreen one of the usual size, with no anti-aliasing."""
    import vtk

    window = vtk.vtkRenderWindow()
    window.SetOffScreenRendering(True)
    window.SetMultiSamples(0)
    window.SetSize(*SIZE)
    window.AddRenderer(renderer)
    return window
