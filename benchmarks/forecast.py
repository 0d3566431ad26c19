"""The Forecast scene: 1440×721×137 synthetic hybrid levels, cut at a new pressure every frame.

The peer is MetPy's log_interpolate_1d, then matplotlib's contourf and contour without
anti-aliasing. It is given the same float32 temperatures, and its 3-D pressures ready made.
"""

import warnings

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from metpy.interpolate import log_interpolate_1d
from stored_forecast import forecast_dataset
from timing import SIZE, frame_ms, median_ms, on_gpu, row, waiting_ms

import skyslice as ss

LINES = 20

warnings.filterwarnings("ignore", "Interpolation point out of data bounds")  # under ground


def pressure_at(index):
    return 500 + 90 * np.sin(0.7 * index)


def measure_peer(dataset, levels):
    first = dataset.isel(time=0)
    a, b = (np.float32(first[name].values)[:, None, None] for name in ("ap", "b"))
    pascals, kelvin = a + b * first["ps"].values, np.array(first["t"].values)
    cuts = {}

    def sample(index):
        target = np.array([100 * pressure_at(index)])
        cuts[index] = log_interpolate_1d(target, pascals, kelvin, axis=0)[0]

    canvas = FigureCanvasAgg(Figure(np.divide(SIZE, 100), dpi=100))

    def draw(index):
        canvas.figure.clear()
        axes = canvas.figure.add_subplot()
        axes.contourf(first.lon, first.lat, cuts[1], levels, extend="both", antialiased=False)
        axes.contour(first.lon, first.lat, cuts[1], levels, colors="k", antialiased=False)
        canvas.draw()

    return median_ms(sample, warm_up=1), median_ms(draw), cuts[1]


def dragged(work, frame, most_on_gpu):
    row(work, frame_ms(frame), most=most_on_gpu if on_gpu() else None)
    if on_gpu():
        row("… of which waiting for the adapter", waiting_ms(lambda index: frame(index + 200)))


def measure(resolution, full):
    dataset = forecast_dataset(resolution)
    fields = ss.open_fields(dataset)
    t = fields["t"]
    levels = np.linspace(226, 283, LINES)
    scene = ss.Scene(ss.Map())
    level = scene.add(ss.HorizontalSection(500, t, ss.Contours(t, levels, labels=False)))
    scene.draw(SIZE)

    def sample(index):
        level.pressure = pressure_at(index)
        level.values()

    def move_camera(index):
        scene.camera.orbit(0.2 * np.cos(index), 0)
        return scene.draw(SIZE)

    def move_level(index):
        level.pressure = pressure_at(index + 1)
        stats = move_camera(index)
        assert stats.sections_sampled >= 1, (index, stats)

    def drag(**place):
        setattr(level, *place.popitem())
        assert scene.draw(SIZE).sections_sampled >= 1

    def move_waypoint(index):
        wall.path = [(-80, 40), (-15 + 3 * np.sin(0.7 * index), 62 + 0.01 * index), (50, 40)]
        assert scene.draw(SIZE).sections_sampled >= 1

    moved, sampled, turned = (frame_ms(work) for work in (move_level, sample, move_camera))
    metpy, matplotlib, cut = measure_peer(dataset, levels)
    name, plot = f"Forecast at {resolution:g}°", ("Forecast", dataset["t"].size)
    times = 30 if full and not on_gpu() else None
    row(
        f"{name}, a new level and its frame",
        moved,
        "MetPy, matplotlib",
        metpy + matplotlib,
        times=times,
        plot=plot,
    )
    if not full:
        return
    level.pressure = pressure_at(1)
    row(f"{name}, a new level's `values()`", sampled, "MetPy", metpy)
    row(
        "… its largest difference from MetPy",
        np.nanmax(np.abs(level.values()["t"].values - cut)),
        unit="K",
    )
    row(f"{name}, a camera move", turned)
    level.contours, level.barbs, level.pressure = ss.Contours(t, levels), fields.wind, 500
    scene.draw(SIZE)
    dragged(f"{name} with barbs and labels, level dragged", move_level, 3)
    on_pressure = frame_ms(lambda index: drag(pressure=pressure_at(index + 0.5)))
    theta = fields["theta"]
    on_theta = frame_ms(lambda index: drag(on=(theta, 320 + 9 * np.sin(0.7 * index))))
    times = 1 / 1.5 if on_gpu() else None
    row("… an isentrope, with the camera at rest", on_theta, "a level", on_pressure, times=times)
    scene.remove(level)
    wall = scene.add(ss.VerticalSection([(-80, 40), (-15, 62), (50, 40)], t, t))
    scene.camera.frame()
    scene.camera.hold()
    dragged(f"{name}, a waypoint of a 10,000 km section dragged", move_waypoint, 4)


if __name__ == "__main__":
    for each in (1, 0.5, 0.25):
        measure(each, full=each == 0.25)
