"""The Forecast scene: 1440×721×137 synthetic hybrid levels, cut at a new pressure every frame.

The peer is MetPy's log_interpolate_1d, then matplotlib's contourf and contour without
anti-aliasing. It is given the same float32 temperatures, and its 3-D pressures ready made.
"""

import argparse

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from metpy.interpolate import log_interpolate_1d
from timing import SIZE, median_ms, row, start_table

import skyslice as ss
from skyslice.render import gpu, sampling

LINES = 20


def pressure_at(index):
    return 500 + 90 * np.sin(0.7 * index)


def measure_peer(field, step, levels):
    volume, a, b = field.read(step), field.levels.a, field.levels.b
    pascals = np.float32(a)[:, None, None] + np.float32(b)[:, None, None] * np.float32(
        volume.surface_pressure
    )
    cuts = {}

    def sample(index):
        target = np.array([100 * pressure_at(index)])
        cuts[index] = log_interpolate_1d(target, pascals, volume.values, axis=0)[0]

    canvas = FigureCanvasAgg(Figure(np.divide(SIZE, 100), dpi=100))

    def draw(index):
        canvas.figure.clear()
        axes, grid = canvas.figure.add_subplot(), field.grid
        axes.contourf(grid.lon, grid.lat, cuts[1], levels, extend="both", antialiased=False)
        axes.contour(grid.lon, grid.lat, cuts[1], levels, colors="k", antialiased=False)
        canvas.draw()

    return median_ms(sample, warm_up=1), median_ms(draw), cuts[1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--resolution", type=float, default=0.25)
    parser.add_argument("--picture", help="a PNG file for the last frame")
    options = parser.parse_args()

    fields = ss.demo_fields(options.resolution, levels=137, days=0)
    t = fields["t"]
    step, levels = t.step_at(None, None), np.linspace(226, 283, LINES)
    scene = ss.Scene(ss.Map())
    level = scene.add(
        ss.HorizontalSection(500, fill=t, contours=ss.Contours(t, levels, labels=False))
    )
    scene.draw(SIZE)

    def sample(index):
        level.pressure = pressure_at(index)
        sampling.sample(level, {t: step})
        gpu.get().flush()

    def move_camera(index):
        scene.camera.orbit(0.2 * np.sin(index), 0)
        return scene.draw(SIZE)

    def move_level(index):
        level.pressure = pressure_at(index)
        assert move_camera(index).sections_sampled == 1

    ours = [median_ms(work) for work in (sample, move_level, move_camera)]
    level.contours, level.barbs = ss.Contours(t, levels), fields.wind
    ours.append(median_ms(move_level))
    if options.picture:
        scene.save(options.picture, SIZE)
    metpy, matplotlib, cut = measure_peer(t, step, levels)
    level.pressure = pressure_at(1)
    difference = np.nanmax(np.abs(level.values()["t"].values - cut))

    start_table()
    row("Forecast, sampling", ours[0], "MetPy", metpy)
    row("Forecast, a new level and its frame", ours[1], "MetPy and matplotlib", metpy + matplotlib)
    row("Forecast, a camera move", ours[2])
    row("Forecast with barbs and labels, a new level and its frame", ours[3])
    print(f"\nThe largest difference from MetPy is {difference:.1e} K.")


if __name__ == "__main__":
    main()
