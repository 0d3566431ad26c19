"""Statistics over members: in one process, from dask arrays, and on a cluster."""

import os
import signal
import threading
import time
import tracemalloc

import numpy as np
import pytest
import xarray as xr
from analytic import at, dataset, plane
from internals import graphics_of
from PIL import Image

import skyslice as ss
from skyslice import cli

SIGMA = np.array([0.2, 0.35, 0.5, 0.7, 0.9, 1.0])
RULES = {
    "mean": (lambda f: f.mean(), lambda v: v.mean(0)),
    "spread": (lambda f: f.spread(), lambda v: v.std(0, ddof=1)),
    "minimum": (lambda f: f.minimum(), lambda v: v.min(0)),
    "maximum": (lambda f: f.maximum(), lambda v: v.max(0)),
    "above": (lambda f: f.probability(above=260), lambda v: 100 * (v > 260).mean(0) + 0 * v.sum(0)),
}


def ensemble(count, size=12):
    """Each member has its own ground, so its sigma levels lie at other pressures."""
    random = np.random.default_rng(5)
    shape = 2, count, len(SIGMA), size, size
    words = {
        "standard_name": "atmosphere_sigma_coordinate",
        "formula_terms": "sigma: lev ps: ps ptop: top",
    }
    axes = {
        "time": at([0, 6]),
        "number": range(count),
        "lev": ("lev", SIGMA, words),
        "lat": np.linspace(30, 60, size),
        "lon": np.linspace(0, 30, size),
    }
    return xr.Dataset(
        {
            "t": (list(axes), random.normal(260, 5, shape).astype("f4"), {"units": "K"}),
            "ps": (
                ["time", "number", "lat", "lon"],
                random.uniform(8e4, 1e5, (2, count, size, size)).astype("f4"),
                {"units": "Pa"},
            ),
            "top": ((), 0.0, {"units": "Pa"}),
        },
        axes,
    )


@pytest.mark.parametrize("kind", RULES)
@pytest.mark.usefixtures("cut_on_either")
def test_members_are_interpolated_first_and_then_combined(kind):
    data, (make, combine) = ensemble(5), RULES[kind]
    t = ss.open_fields(data)["t"].sel(time=at(6))
    columns, ground = np.moveaxis(data.t.values[1], 1, -1), data.ps.values[1]
    for pressure in (430, 820):
        members = np.array(
            [
                np.interp(
                    np.log(100 * pressure), np.log(SIGMA * ground[k]), columns[k], right=np.nan
                )
                for k in np.ndindex(ground.shape)
            ]
        ).reshape(ground.shape)
        values = ss.HorizontalSection(pressure, make(t)).values()[make(t).name]
        assert values.values == pytest.approx(combine(members), abs=1e-3, nan_ok=True)
        assert make(t).sample(data.lon, data.lat.values[:, None], pressure) == pytest.approx(
            combine(members), abs=1e-3, nan_ok=True
        )
    wall = ss.VerticalSection([(1, 31), (29, 55)], make(t), spacing=3e5).values()
    members = np.array(
        [t.sel(member=n).sample(wall.lon, wall.lat, wall.pressure[1:4]) for n in range(5)]
    )
    assert wall[make(t).name][1:4].values == pytest.approx(combine(members), abs=2e-3, nan_ok=True)


def test_spaghetti_has_each_members_line_and_is_saved(tmp_path):
    members = [dataset(t=lambda h, p, y, x, n=n: 250 + y - 10 * n + 0 * x) for n in range(3)]
    xr.concat(members, xr.DataArray([0, 1, 2], dims="number", name="number")).to_netcdf(
        tmp_path / "data"
    )
    t, scene = (
        ss.open_fields(tmp_path / "data")["t"],
        ss.Scene(ss.Map(basemap=False), annotations=False),
    )
    scene.face(
        scene.add(ss.HorizontalSection(500, contours=ss.spaghetti(t, [281], color="red", width=3)))
    )
    picture = scene.snapshot((400, 300))
    for lat in (31, 36, 41, 46, 51, 61):
        x, y = scene.project(scene.position(0, lat, 500)).astype(int)
        assert (picture[y, x, :3].tolist() == [255, 0, 0]) == (lat in (31, 41, 51))
    scene.layers[0].fill = ss.Fill(t.spread(), units="°C")
    scene.save(tmp_path / "scene.json")
    assert np.array_equal(
        ss.load_scene(tmp_path / "scene.json").snapshot((400, 300)), scene.snapshot((400, 300))
    )
    with pytest.raises(ss.ArgumentError, match="no ensemble"):
        t.sel(member=1).mean()


def test_memory_does_not_grow_with_the_members():
    def peak(count):
        mean = ss.open_fields(ensemble(count, 100))["t"].mean()
        tracemalloc.start()
        ss.HorizontalSection(500, mean).values()
        found = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return found

    peak(2)
    assert peak(30) < 1.2 * peak(4)


def test_a_drag_that_outruns_the_workers_still_shows_progress():
    scene = ss.Scene()
    level = scene.add(ss.HorizontalSection(400, ss.open_fields(ensemble(5))["t"].mean()))
    scene.draw((200, 150))
    for level.pressure in range(401, 420):
        scene.draw((200, 150), wait=False)
        time.sleep(0.02)
    assert graphics_of(scene).shown[level].bounds.pressure > 405


def test_only_the_chunks_needed_are_computed():
    pytest.importorskip("dask")
    data, computed = dataset(range(0, 25, 3), t=plane).chunk(time=1), []
    lazy = data.t.data.map_blocks(
        lambda block, block_id=None: computed.append(block_id[0]) or block, meta=data.t.data._meta
    )
    t = ss.open_fields(data.assign(t=data.t.copy(data=lazy)))["t"]
    assert not computed
    assert t.sel(time=at(9)).sample(0, 50, 400) == pytest.approx(
        plane(9, 400, 50, 0)
    ) and computed == [3]


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False},
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as connected,
    ):
        yield connected


def test_the_command_takes_a_scheduler(client, tmp_path):
    members = [dataset(u=5, v=n, w=0) for n in range(3)]
    xr.concat(members, xr.DataArray(range(3), dims="number", name="number")).to_netcdf(
        tmp_path / "data"
    )
    line = f"parcels {tmp_path}/data --point 0,45,500 --hours 6 --all-members -o {tmp_path}"
    cli.app([*f"{line}/alone.csv".split()], standalone_mode=False)
    with pytest.importorskip("distributed").get_task_stream(client) as done:
        cli.app(
            [*f"{line}/shared.csv --scheduler {client.scheduler.address}".split()],
            standalone_mode=False,
        )
    assert (
        len(done.data) >= 3
        and (tmp_path / "alone.csv").read_text() == (tmp_path / "shared.csv").read_text()
    )


def test_a_cluster_gives_the_same_results_though_a_worker_dies(client, tmp_path):
    members = [
        dataset(t=lambda *at, n=n: plane(*at) + n**2, u=5 + n, v=n - 4, w=-0.1) for n in range(8)
    ]
    data = xr.concat(members, xr.DataArray(range(8), dims="number", name="number"))
    data.to_netcdf(tmp_path / "data")

    def results(name):
        fields, scene = ss.open_fields(tmp_path / "data"), ss.Scene(member=2)
        spread = ss.HorizontalSection(
            432, ss.open_fields(data.chunk(number=1))["t"].spread()
        ).values()
        parcels = ss.compute_parcels(fields, [0, 5], 45, 800, hours=9, member="all")
        scene.add(ss.HorizontalSection(500, fields["t"].mean(), fields["t"], fields.wind))
        scene.add(ss.Trajectories(parcels, "pressure", trail=ss.Trail()))
        scene.save(
            tmp_path / f"{name}{{n}}.png",
            (480, 320),
            times=at(np.linspace(0, 12, 6)),
            camera="orbit",
        )
        pictures = [np.asarray(Image.open(path)) for path in sorted(tmp_path.glob(f"{name}*.png"))]
        return spread, parcels.to_xarray(), np.array(pictures)

    def kill_one_midway():
        workers = client.cluster.workers
        while not any(
            "_run" in str(task) for tasks in client.processing().values() for task in tasks
        ):
            time.sleep(0.05)
        os.kill(workers[0].pid, signal.SIGKILL)

    alone, killer = results("alone"), threading.Thread(target=kill_one_midway, daemon=True)
    before = set(client.nthreads())
    with ss.use_cluster(client):
        killer.start()
        shared = results("shared")
    assert set(client.nthreads()) != before
    assert shared[0].identical(alone[0]) and shared[1].identical(alone[1])
    assert len(alone[2]) == 6 and np.array_equal(shared[2], alone[2])


@pytest.mark.parametrize("kind", ["spread", "above"])
@pytest.mark.usefixtures("cut_on_either")
def test_members_are_blended_in_time_before_they_are_combined(kind):
    t, (make, combine) = ss.open_fields(ensemble(5))["t"], RULES[kind]
    route = ss.Route([(1, 31), (29, 55)], 180, departure=at(1), speed=250)
    members = np.array([route.track.sample(t.sel(member=n))["t"] for n in range(5)])
    assert route.track.sample(make(t))[make(t).name] == pytest.approx(combine(members))

    wall = ss.VerticalSection(route, make(t), spacing=3e5).values()
    own = [ss.VerticalSection(route, t.sel(member=n), spacing=3e5).values() for n in range(5)]
    for column in range(wall.sizes["point"]):
        rows = np.log(wall.pressure[:, column])
        members = np.array(
            [
                np.interp(rows, np.log(m.pressure[:, column]), m.t[:, column], np.nan, np.nan)
                for m in own
            ]
        )
        assert wall[make(t).name][1:-1, column].values == pytest.approx(
            combine(members)[1:-1], abs=2e-3, nan_ok=True
        )


def test_a_probability_is_sharp_between_distant_levels():
    members = [dataset(t=lambda h, p, y, x, n=n: plane(0, p, 0, 0) + 0.01 * n) for n in range(3)]
    t = ss.open_fields(xr.concat(members, xr.DataArray([0, 1, 2], dims="number", name="number")))[
        "t"
    ]
    wall = ss.VerticalSection([(0, 30), (0, 40)], t.probability(below=plane(0, 410, 0, 0))).values()
    found = np.interp([390, 430], wall.pressure[:, 0], wall.t_probability[:, 0])
    assert found.tolist() == [100, 0]
