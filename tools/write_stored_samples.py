"""Writes a small file of each stored format, from synthetic data, with the installed skyslice.

Run it once for each release, and keep the folder in tests/stored:

    PYTHONPATH=tests python tools/write_stored_samples.py tests/stored/VERSION

contents.json says what each file held when that release read it back.
"""

import json
import sys
from pathlib import Path

import numpy as np
import stored_contents
import track_samples
import xarray as xr
from synthetic_data import OEM, grib_message

import skyslice as ss

START = np.datetime64("2020-01-02T06:00", "us")
HOUR = np.timedelta64(1, "h")
PATH = [(-25, 55), (-10, 48), (5, 42)]


def write_forecast(path: Path) -> None:
    """Three members on pressure levels, at three times."""
    axes = {
        "time": START + 6 * HOUR * np.arange(3),
        "number": [0, 1, 2],
        "level": ("level", [300.0, 500, 700, 900], {"units": "hPa"}),
        "lat": np.arange(35.0, 61, 5),
        "lon": np.arange(-30.0, 11, 5),
    }
    step, member, p, lat, lon = np.ix_(
        range(3), range(3), axes["level"][1], axes["lat"], axes["lon"]
    )
    ones = np.ones((3, 3, 4, 6, 9), np.float32)
    aloft = {
        "t": (230 + p / 15 - (lat - 45) / 2 + lon / 10 + step + member / 2, "K"),
        "u": (35 - p / 40 + (lat - 45) / 3 + member, "m s-1"),
        "v": (lon / 4 + step, "m s-1"),
        "w": (-0.1 + lon / 400, "Pa s-1"),
        "q": (p / 2e5 + lon / 1e5, "kg kg-1"),
        "z": (9.80665 * (7300 * np.log(1013 / p) - 8 * (lat - 45) + lon), "m2 s-2"),
    }
    flat = {
        "sp": (100_000 + 10 * lon, "Pa"),
        "orog": (200 + 5 * lon + lat, "m"),
        "u10": (5 + lat / 10, "m s-1"),
        "v10": (lon / 10, "m s-1"),
    }
    dataset = xr.Dataset(coords=axes, attrs={"title": "Synthetic data"})
    for name, (values, units) in aloft.items():
        dataset[name] = list(axes), (values * ones).astype("f4"), {"units": units}
    for name, (values, units) in flat.items():
        values = (values * ones)[:, 0, 0].astype("f4")
        dataset[name] = ("time", "lat", "lon"), values, {"units": units}
    dataset.to_netcdf(path, format="NETCDF3_CLASSIC")


def write_grib(path: Path) -> None:
    """Two runs, model levels without coefficients, and variables whose names are made up."""
    ramp, surface = np.arange(12.0).reshape(3, 4), {"sample": "regular_ll_sfc_grib2"}
    messages = [
        grib_message(ramp + p / 10 + 200 + hour, level=p, dataTime=100 * hour, step=12 - hour)
        for p in (500, 700)
        for hour in (0, 6)
    ]
    messages += [
        grib_message(ramp + 150 + k, typeOfLevel="hybrid", level=k, step=6) for k in (95, 110)
    ]
    messages += [
        grib_message(ramp + 99_000, **surface, shortName="sp", step=6),
        grib_message(ramp + 280, **surface, shortName="t", step=6),
        grib_message(ramp, **surface, centre=85, parameterCategory=6, parameterNumber=1, step=6),
    ]
    for total, steps in ((6, "0-6"), (3, "3-6")):
        rain = {"productDefinitionTemplateNumber": 8, "stepType": "accum", "stepRange": steps}
        numbers = {"centre": 7, "parameterCategory": 1, "parameterNumber": 8}
        messages.append(grib_message(ramp + total, **surface, **numbers, **rain))
    path.write_bytes(b"".join(messages))


def write_shifted_runs(folder: Path) -> list[Path]:
    """One global grid, from 180°W in one file and from 0° in the other."""
    paths = []
    for day, west in enumerate((-180.0, 0.0)):
        axes = {
            "time": [START + 24 * HOUR * day],
            "level": ("level", [500.0, 700], {"units": "hPa"}),
            "lat": [30.0, 45, 60],
            "lon": np.arange(west, west + 360, 45),
        }
        values = 250 + 10 * day + np.cos(np.radians(axes["lon"])) + np.zeros((1, 2, 3, 1))
        t = xr.DataArray(values, axes, list(axes), attrs={"units": "K"})
        paths.append(folder / f"run{day}.nc")
        t.to_dataset(name="t").to_netcdf(paths[-1], format="NETCDF3_CLASSIC")
    return paths


def flights() -> ss.Tracks:
    return ss.Tracks.from_arrays(
        time=START + HOUR * np.arange(4),
        names=["Kite, first", "=Öre"],
        lon=[[-25, -15, -5, 3], [-20, -12, np.nan, 0]],
        lat=[[52, 50, 47, 43], [40, 45, np.nan, 55]],
        pressure=[[850, 600, 400, 350], [800, 700, np.nan, 500]],
        ozone=[30, 45, 80, 120.5],
        kelvin=[280, 265, 250, 245],
    )


def route() -> ss.Route:
    return ss.Route(
        PATH, [100, 240, 280], departure=START + HOUR, speed=200,
        names=["ONE", "TWO", "END"], comments=["take off", "", "<land>"], title="Test flight",
    )  # fmt: skip


def scene_of(layers, world=None, **settings) -> ss.Scene:
    scene = ss.Scene(world or ss.Map(), **settings)
    for layer in layers:
        scene.add(layer)
    return scene


def sections(fields) -> ss.Scene:
    wind, t = fields.wind, fields["t"]
    shared = ss.ColorScale((0, 10, 20, 40), "plasma", span=(0.1, 0.9), continuous=True)
    level = ss.HorizontalSection(
        500,
        ss.Fill(t, ["blue", "white", "red"], range(-30, 10, 5), units="°C", under="none", over="k"),
        [
            ss.Contours(fields["z"], interval=4, units="dam", bold=2, extremes=True),
            ss.Contours(wind.v, [-4, 0, 2], color=shared, width=2, negative=":", labels=False),
        ],
        ss.Barbs(wind, ss.Fill(wind.speed, shared), size=30, spacing=60, width=1.5),
        arrows=ss.Arrows(fields.surface_wind, "green", reference=20, distance=400_000),
        streambarbs=ss.Streambarbs(wind, "navy", spacing=50, size=20, feathers=False),
        region=(-25, 5, 40, 55),
        opacity=0.9,
        shadow=False,
    )
    humidity = ss.Fill(fields["q"], "Blues", (1e-4, 1e-2), log=True, opacity={1e-4: 0, 1e-2: 1})
    wall = ss.VerticalSection(
        PATH, humidity, [wind.along_path, wind.across_path, wind.omega], wind, arrows=wind,
        names=["P", "Q", "R"], spacing=100_000, great_circle=False, flight_levels=False,
    )  # fmt: skip
    hidden = ss.HorizontalSection(700, ss.Fill(fields["theta"], continuous=True))
    hidden.visible = False
    world = ss.Map("+proj=laea +lat_0=48 +lon_0=-10", top=250, exaggeration=150, basemap=False)
    layers = [ss.Orography(fields.orography), level, wall, hidden]
    scene = scene_of(layers, world, time=START + 6 * HOUR, member=1, title="Größe", plan=True)
    scene.camera.look_at((1e6, -3e6, 2e6), (0, 0, 3e5), (0, 0, 1), 35)
    return scene


def recipes(fields, folder: Path) -> ss.Scene:
    t, demo = fields["t"], ss.demo_fields(10, 8, days=0.5, region=(-60, 30, 30, 70))
    grib = ss.open_fields(folder / "mixed.grib2", coefficients="L137", winds="true")
    shifted = ss.open_fields(write_shifted_runs(folder))
    first, later = t.sel(time=t.times[0]), t.sel(time=t.times[2], member=2)
    made = [
        (later - first).to("°C").renamed("warming", "Warming", "°C"),
        (t + t) / 2, 2 * t - 1, 300 - t, 1 / t, t**2, t * fields["q"], -t, abs(fields["v"]),
        t.at_level(-1), t.to("degF"),
        t.mean(), t.spread(), t.minimum(), t.maximum(),
        t.probability(above=266.6), t.probability(below=266.6),
        *(fields[name] for name in fields.derived),
        ss.Wind(fields["u"], fields["v"]).speed,
        ss.Wind.along_grid(fields["u"], fields["v"], fields["w"]).u,
        fields.wind.sel(member=2).speed,
        demo["t"], demo["pv"],
        grib["t"].sel(run=START - 6 * HOUR), *(grib[name] for name in grib),
        *(shifted[name] for name in shifted),
    ]  # fmt: skip
    layers = [ss.HorizontalSection(600, field) for field in made]
    for layer in layers[1:]:
        layer.visible = False
    layers.append(ss.HorizontalSection(600, contours=ss.spaghetti(t, [268], width=2)))
    layers.append(ss.HorizontalSection(600, barbs=ss.Wind(fields["u"], fields["v"], fields["w"])))
    return scene_of(layers, ss.Globe(exaggeration=80), background="black", annotations=False)


def tracks(fields, folder: Path) -> ss.Scene:
    sampled = flights().sample(fields["pv"], fields["u"], fields["v"])
    past = ss.TrailPart(2 * HOUR, color="grey", dashes=":", fade=True)
    table = ss.open_tracks(folder / "flight.csv", altitude_units="ft", day_first=True)
    layers = [
        ss.Trajectories(
            sampled, "potential_vorticity", 3, cmap="magma", limits=(0, 2e-6), opacity=0.8,
            dashes=ss.Dashes(0x0F0F, 2, "screen"), trail=ss.Trail(past, 1800),
            highlight=ss.Highlight(False, True, "gold", 30, -20, 10, 2),
            markers={"start": ss.Marker("star", 12), "now": "o"}, ribbon="ground",
            vectors=("u", "v"), vector_scale=1800, shadow=True, labels=["a", "b"],
            crossings=True, lod=False, xray=True,
        ),
        ss.Trajectories(table, "red", labels=True, markers=["end", "points"]),
        ss.Trajectories(ss.open_tracks(folder / "route.ftml")),
        ss.Trajectories(ss.demo_tracks(1), "pressure", cmap=ss.ColorScale((200, 500, 1000))),
        ss.Parcels(fields, lon=[-25, -20], lat=48, pressure=700, hours=3),
        ss.VerticalSection(route(), fields["t"], track_color=(1, 0, 0)),
        ss.VerticalSection(route(), fields["q"], frozen=START + 6 * HOUR, track_color=None),
        ss.VerticalSection(
            flights()[0], fields["t"], frozen=True, track_color="ozone", measurement="kelvin"
        ),
    ]  # fmt: skip
    scene = scene_of(layers, time=START + 2 * HOUR)
    scene.camera.orthographic = True
    scene.camera.frame(30, 50)
    return scene


def space(folder: Path) -> ss.Scene:
    turn = np.linspace(0, 6, 8)
    points = 8e6 * np.stack([np.cos(turn), np.sin(turn), turn / 10], axis=1) + 1e-3
    strip = ss.LineChain("strip", ss.ColorScale((0, 3, 6)), 2, dashes=ss.Dashes("--", length=1e6))
    strip.append(points, values=turn, times=START + HOUR * np.arange(8))
    strip.trail, strip.draw_range = ss.Trail(), (1, 7)
    segments = ss.LineChain("segments", opacity=0.5, highlight=ss.Highlight())
    segments.append(1.1 * points, colors=np.linspace(0, 1, 32).reshape(8, 4))
    image = np.arange(48, dtype=np.uint8).reshape(4, 4, 3) * 5
    markers = ss.LineChain("markers", marker=ss.Marker(image=image, size=10, radius=1e8))
    markers.append(np.where(turn[:, None] == 0, np.nan, 1.2 * points))
    ribbon = ss.LineChain("ribbon", "orange", lod=False, xray=True)
    ribbon.append(1.3 * points)
    orbit = ss.Trajectories(ss.open_tracks(folder / "probe.oem"), ribbon="origin")
    satellite = ss.Trajectories(ss.open_tracks(folder / "satellite.tle", hours=0.1))
    layers = [ss.Earth("EME2000"), strip, segments, markers, ribbon, orbit, satellite]
    return scene_of(
        [*layers, ss.LineChain()], ss.Space(), background="black", time=START + 4 * HOUR
    )


def write_tracks(fields, folder: Path) -> list[str]:
    place = {"lon": [1, 2.5], "lat": [41, 42], "time": START + np.array([0, 1_500_001])}
    seed = {"lon": -20, "lat": 48, "pressure": 700, "start": START + 6 * HOUR}
    kinds = {
        "flights": flights().sample(fields["pv"], fields["t"]),
        "parcels": ss.compute_parcels(fields, **seed, hours=-2, member="all"),
        "gps": ss.Tracks.from_arrays(**place, height=[500, 12_000]),
        "mast": ss.Tracks.from_arrays(**place, height=[10, 80], height_reference="ground"),
        "timeless": ss.Tracks.from_arrays(lon=[179, -179], lat=[0, 1]),
        "route": route(),
        "orbit": ss.open_tracks(folder / "probe.oem"),
        "none": flights()[[]],
    }  # fmt: skip
    names = [f"{kind}{suffix}" for kind in kinds for suffix in (".nc", ".csv")] + ["route.ftml"]
    for name in names:
        ss.save_tracks(kinds[Path(name).stem], folder / name)
    return names


def main(folder: Path) -> None:
    folder.mkdir(parents=True)
    write_forecast(folder / "forecast.nc")
    write_grib(folder / "mixed.grib2")
    (folder / "probe.oem").write_text(OEM)
    (folder / "satellite.tle").write_text(track_samples.TLE)
    (folder / "flight.csv").write_text(
        "time,lon,lat,altitude\n02/01/2020 06:30,-8,44,5000\n02/01/2020 07:30,-2,46,21000\n"
    )
    fields = ss.open_fields(folder / "forecast.nc")
    contents = {
        name: stored_contents.plain(ss.open_tracks(folder / name))
        for name in write_tracks(fields, folder)
    }
    scenes = {
        "sections.json": sections(fields),
        "recipes.json": recipes(fields, folder),
        "tracks.json": tracks(fields, folder),
        "space.json": space(folder),
        "empty.json": ss.Scene(),
    }
    for name, scene in scenes.items():
        scene.save(folder / name)
        contents[name] = stored_contents.of_scene(ss.load_scene(folder / name))
    entries = (f"{json.dumps(name)}: {json.dumps(held)}" for name, held in contents.items())
    (folder / "contents.json").write_text("{\n" + ",\n".join(entries) + "\n}\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
