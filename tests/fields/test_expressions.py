"""Arithmetic on fields: its depth, its words and units, pickling, and freeing."""

import gc
import json
import pickle
import weakref

import numpy as np
import pytest
import xarray as xr
from metpy.units import units as pint
from synthetic_data import grib_message, isobaric, plane

import skyslice as ss
from skyslice.fields.computed import Derived
from skyslice.tasks import requests

START, HOUR = np.datetime64("2020-01-02T06:00"), np.timedelta64(1, "h")
PLACE = 1, 41, 500


def series(steps, members=0):
    """t is 250 K and the step's index, and a tenth of the member's number."""
    dataset = isobaric(250) + xr.DataArray(range(steps), {"time": START + HOUR * np.arange(steps)})
    if members:
        dataset = dataset + xr.DataArray(np.arange(members) / 10, {"number": range(members)})
    dataset["t"].attrs = {"units": "K", "long_name": "Temperature"}
    return dataset


@pytest.fixture
def computations(monkeypatch):
    """The sources that were computed, once for each time."""
    calls, compute = [], Derived.compute

    def counted(source, *arguments):
        calls.append(source)
        return compute(source, *arguments)

    monkeypatch.setattr(Derived, "compute", counted)
    return calls


@pytest.fixture
def no_budget(monkeypatch):
    monkeypatch.setattr(requests.cache, "budget", 0)


@pytest.fixture
def on_file(tmp_path):
    series(168).to_netcdf(tmp_path / "week.nc")
    return ss.open_fields(tmp_path / "week.nc")["t"]


def reloaded(field, path):
    scene = ss.Scene()
    scene.add(ss.HorizontalSection(500, field))
    scene.save(path)
    return ss.load_scene(path).layers[0].fill.field


def test_the_mean_of_a_week_of_steps(on_file, tmp_path):
    mean = sum(on_file.sel(time=w) for w in on_file.times) / 168
    for each in (mean, pickle.loads(pickle.dumps(mean)), reloaded(mean, tmp_path / "s.json")):
        assert each.to("°C").sample(*PLACE) == pytest.approx(250 + 83.5 - 273.15, abs=1e-3)
    span = "[2020-01-02 06:00 to 2020-01-09 05:00 UTC]"
    assert mean.long_name == f"Temperature, mean of 168 steps {span}"
    assert mean.times == ()  # it is valid at none of them


def test_each_node_is_computed_and_saved_once(on_file, tmp_path, computations, no_budget):
    x = on_file
    for _ in range(700):
        x = x + 0.001 * x
    assert x.sample(*PLACE) == pytest.approx(250 * 1.001**700, rel=1e-4)
    assert len(computations) == 1400
    assert (x.units, x.long_name) == ("K", "Computed from Temperature") and len(x.name) <= 40
    again = reloaded(x, tmp_path / "s.json")
    assert len(json.loads((tmp_path / "s.json").read_text())["steps"]) == 1400
    assert again.sample(*PLACE) == pickle.loads(pickle.dumps(x)).sample(*PLACE) == x.sample(*PLACE)
    assert len(x.source.of_levels(0, 1).levels) == 1
    level = ss.HorizontalSection(500, x)
    np.testing.assert_allclose(level.values()[x.name], 250 * 1.001**700, rtol=1e-4)


def test_a_deep_expression_can_be_pinned_to_a_run(tmp_path):
    runs = [
        grib_message(np.full((3, 4), 250 + h), dataTime=100 * h, step=12 - h, level=500)
        for h in (0, 6)
    ]
    (tmp_path / "runs.grib").write_bytes(b"".join(runs))
    x = t = ss.open_fields(tmp_path / "runs.grib")["t"]
    for _ in range(600):
        x = (x + t) / 2
    assert x.sel(run=t.runs[0]).sample(*PLACE) == 250
    change = t.sel(run=t.runs[1]) - t.sel(run=t.runs[0])
    runs_named = "[run 2020-01-02 06:00 UTC − run 2020-01-02 00:00 UTC]"
    assert change.long_name == f"Temperature difference {runs_named}"


@pytest.mark.parametrize("order", [1, -1])
def test_a_long_sum_holds_few_volumes_at_a_time(order, no_budget, monkeypatch):
    t, held, compute = ss.open_fields(series(60))["t"], [], Derived.compute
    before = requests.cache.nbytes
    monkeypatch.setattr(
        Derived, "compute", lambda *a: (held.append(requests.cache.nbytes), compute(*a))[1]
    )
    total = 0.5 * t
    for time in t.times:
        first, second = (total, 0.5 * t.sel(time=time))[::order]
        total = first + second
    assert total.sample(*PLACE) == pytest.approx(125 + 30 * 279.5)
    assert max(held) - before <= 3 * 4 * 2 * 9 * 11


def test_statistics_within_statistics_are_computed_once(computations):
    x = ss.open_fields(series(1, members=3))["t"]
    for _ in range(12):
        x = (x + x.mean()) / 2
    assert x.sample(*PLACE) == pytest.approx(250.1 - 0.1 / 2**12, abs=1e-4)
    assert len(computations) < 3 * 24 * 12


def test_titles_have_brackets_and_say_what_was_pinned():
    a, b = plane(280).renamed("a", "A"), plane(250).renamed("b", "B")
    t = ss.open_fields(series(3, members=2))["t"]
    titles = {
        "(A + B) / 2": (a + b) / 2,
        "A + B / 2": a + b / 2,
        "A − (B − 1)": a - (b - 1),
        "A / (B × A)": a / (b * a),
        "(A ^ 2) ^ 3": (a**2) ** 3,
        "−(A + B)": -(a + b),
        "(−2) × |A − B|": -2 * abs(a - b),
        "Temperature difference from [2020-01-02 07:00 UTC]": t - t.sel(time=t.times[1]),
        "Temperature difference [member 1 − member 0]": t.sel(member=1) - t.sel(member=0),
        "Temperature difference [at 500 hPa − at 850 hPa]": t.at_level(0) - t.at_level(1),
    }
    assert [field.long_name for field in titles.values()] == list(titles)
    assert ((t + t) / 2).spread().formula == "spread of (t+t)/2"
    assert len({field.name for field in list(titles.values())[:7]}) == 7


def test_two_files_are_named_in_their_difference(tmp_path):
    for name in "ab":
        series(1).to_netcdf(tmp_path / f"{name}.nc")
    a, b = (ss.open_fields(tmp_path / f"{name}.nc")["t"] for name in "ab")
    assert (a - b).long_name == "Temperature difference [a.nc − b.nc]"
    assert ((a - b) + (b - a) + a).origin == "a.nc and b.nc"


def test_units_are_kept_unless_a_number_may_have_changed_them():
    a, b = plane(280), plane(250)
    u = plane(3).renamed("u", units="m/s")
    kept = (
        (a + b) / 2,
        a + b / 2,
        0.3 * a + 0.7 * b,
        a + 0.01 * a,
        2 * a,
        a + 1.5,
        sum([a] * 100) / 100,
    )
    assert {field.units for field in kept} == {"K"}
    dropped = a - 273.15, a / 100, a * 9 / 5, 1.94 * u, 3.6 * u + 3.6 * u, (a + b) / 2 / 9.81
    assert {field.units for field in dropped} == {""}
    made = (u**2 + u * u) ** 0.5, u * a, u / a, a / b
    assert [field.units for field in made] == ["m s-1", "m s-1 K", "m s-1 K-1", "1"]


def test_a_difference_stays_one():
    a, b = plane(280), plane(270)
    d, ensemble = a - b, ss.open_fields(series(1, members=3))["t"]
    in_celsius = [
        (2 * d, 20),
        ((d + d + d) / 3, 10),
        (d + 1, 11),
        (d.to("degF"), 10),
        (d.renamed("d") / 2, 5),
        (a - (a + b) / 2, 5),
        (a - 0.5 * a - 0.5 * b, 5),
        (b + d, 6.85),
        (a + 0.01 * a, 282.8 - 273.15),
        (d + b.to("°C"), 6.85),
        ((a + b.to("°C") + a) / 3, 830 / 3 - 273.15),
        ((a.to("°C") + (a + b)) / 3, 830 / 3 - 273.15),
        ((ensemble - ensemble.sel(member=0)).mean(), 0.1),
        (2 * ensemble.spread(), 0.2),
        (a - pint.Quantity(0, "degC"), 6.85),
        (a + 9 * pint.delta_degF, 11.85),
    ]
    found = [field.to("°C").sample(*PLACE) for field, _ in in_celsius]
    np.testing.assert_allclose(found, [expected for _, expected in in_celsius], atol=1e-3)


def test_random_expressions_agree_with_numpy(random):
    values = [280.0, 250.0, 3.0]
    fields = [plane(value) for value in values]
    for _ in range(150):
        i, j = random.integers(len(fields), size=2)
        weight = random.uniform(0.1, 0.9)
        make = random.choice(
            [lambda a, b, w: w * a + (1 - w) * b, lambda a, b, w: abs(a - w * b) + b]
        )
        values.append(make(values[i], values[j], weight))
        fields.append(make(fields[i], fields[j], weight))
    np.testing.assert_allclose([f.sample(*PLACE) for f in fields[::-1]], values[::-1], rtol=1e-4)
    assert max(len(field.long_name) for field in fields) <= 140


@pytest.mark.parametrize("from_file", [True, False])
def test_fields_and_winds_can_be_pickled(tmp_path, from_file):
    dataset = series(2, members=2)
    dataset["u"] = dataset["v"] = (dataset["t"] / 10).assign_attrs(units="knot", long_name="")
    dataset.to_netcdf(tmp_path / "f.nc")
    fields = ss.open_fields(tmp_path / "f.nc" if from_file else dataset)
    own = ss.Wind(fields["u"], fields["v"])
    made = [
        fields["theta"],
        fields["t"].mean().to("°C"),
        fields.wind.u,
        own.speed,
        own.sel(member=1).v,
    ]
    copies, again, wind = pickle.loads(pickle.dumps((made, fields, own)))
    assert [each.sample(*PLACE) for each in copies] == [each.sample(*PLACE) for each in made]
    assert again["theta"] == copies[0] and again is not fields
    assert wind.sample(*PLACE) == again.wind.sample(*PLACE) == own.sample(*PLACE)


def _used(use):
    """Return a weak reference to the numbers of a data set that was used and dropped."""
    dataset = series(2, members=2)
    dataset["u"] = dataset["v"] = (dataset["t"] / 10).assign_attrs(units="m/s", long_name="")
    use(ss.open_fields(dataset))
    return weakref.ref(dataset["u"].variable.data)


def test_what_is_dropped_is_freed_without_the_collector():
    def use(fields):
        for field in (fields["t"].mean(), fields["theta"], fields.wind.speed, 2 * fields.wind.u):
            field.sample(*PLACE)

    _used(use)  # what is imported on the way may hold frames
    gc.collect()
    gc.disable()
    try:
        before = requests.cache.nbytes
        assert _used(use)() is None
        assert requests.cache.nbytes <= before
    finally:
        gc.enable()


def test_what_a_dropped_scene_showed_is_freed(tmp_path):
    shown = []

    def use(fields):
        track = ss.Tracks.from_arrays(
            START + HOUR * np.arange(2), lon=[1, 8], lat=43, pressure=600, t=250
        )
        wind, t = fields.wind, fields["t"]
        scene = ss.Scene(plan=True)
        scene.add(ss.HorizontalSection(600, t.mean(), t, wind, streambarbs=wind))
        scene.add(ss.VerticalSection(track, t, wind.along_path, wind, measurement="t"))
        scene.add(ss.Trajectories(track, "t", crossings=True, labels=["a"]))
        scene.snapshot((200, 150))
        scene.save(tmp_path / "flat.svg")
        shown.extend([weakref.ref(track["lon"]), weakref.ref(t.grid)])

    data = _used(use)
    gc.collect()
    assert [each() for each in (data, *shown)] == [None] * 3
