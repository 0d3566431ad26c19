"""A sounding dragged in the viewer, 1280×800: from the event to the whole frame, waited for.

The data are synthetic, on 137 levels. Each frame must show the skew-T of the pole's new place.
"""

import numpy as np
from internals import HeadlessViewer
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from metpy import calc
from metpy.plots import Hodograph, SkewT
from metpy.units import units
from timing import SIZE, frame_ms, median_ms, on_gpu, row

import skyslice as ss

fields = ss.demo_fields(0.5, 137, region=(-80, 40, 20, 75), days=0)
scene = ss.Scene()
scene.add(ss.HorizontalSection(500, fill=fields["t"], contours=fields["z"], barbs=fields.wind))
scene.add(ss.VerticalSection([(-70, 60), (20, 65)], fill=fields["t"], contours=fields["t"]))
sounding = scene.add(ss.Sounding((-40, 30), fields))
scene.draw(SIZE)
viewer = HeadlessViewer(scene, SIZE)
viewer.finish_reading()
start, places = viewer.handle_of(sounding), []


def move(index):
    viewer.send("pointer_move", np.add(start, (6 + 2 * (index % 15), -6 - 3 * (index % 15))))
    places.append(sounding.place)
    assert viewer.diagram_title() == sounding.summary(), "the diagram is behind"


def redraw_with_metpy(index):
    """The usual script, for the same column."""
    pressure, t, dewpoint = column.pressure.values * units.hPa, *kelvins
    path = calc.parcel_profile(pressure, t[0], dewpoint[0])
    calc.cape_cin(pressure, t, dewpoint, path)
    canvas = FigureCanvasAgg(Figure((4, 8)))
    skew = SkewT(canvas.figure, 45, (2, 1, 1))
    for curve in (t, dewpoint, path):
        skew.plot(pressure, curve.to("degC"))
    skew.plot_barbs(pressure[::4], column.u[::4], column.v[::4])
    skew.plot_dry_adiabats(), skew.plot_moist_adiabats(), skew.plot_mixing_lines()
    Hodograph(canvas.figure.add_subplot(2, 1, 2)).plot(column.u.values, column.v.values)
    canvas.draw()


viewer.send("pointer_move", start)
viewer.send("pointer_down", start)
taken = frame_ms(move)
assert all(map(tuple.__ne__, places, places[1:])) and not viewer.messages

column = sounding.values().isel(level=slice(None, None, -1))
column = column.isel(level=column.pressure.values > 100)
kelvins = column.temperature.values * units.K, column.dewpoint.values * units.K
peer = "MetPy, the diagram alone", median_ms(redraw_with_metpy, seconds=1, warm_up=1)
row("Viewer, sounding dragged", taken, *peer, most=16 if on_gpu() else 100)
