"""The chart that a level gets unasked, and the projection that it is in. All data are synthetic."""

import numpy as np
import pytest
import xarray as xr
from analytic import dataset, plane
from commands import run

import skyslice as ss
from skyslice.fields.grid import Region
from skyslice.flat.panels import Edition
from skyslice.scene.layouts import MapLayout


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    data = dataset(
        (0, 6),
        t=plane,
        gh=lambda h, p, y, x: 7000 * np.log(1000 / p) + 5 * y,
        u=10,
        v=1,
        w=0,
    )
    data["r"] = (data["t"] * 0 + 60).assign_attrs(units="%", standard_name="relative_humidity")
    ground = data["t"].isel({data["t"].dims[1]: 0}, drop=True).drop_attrs() * 0
    for name, value, units, long_name in (
        ("msl", 101_000, "Pa", "Mean sea level pressure"),
        ("lsp", 0.002, "m", "Large-scale precipitation"),
        ("cp", 0.001, "m", "Convective precipitation"),
        ("u10", 5, "m s-1", "10 metre U wind component"),
        ("v10", 5, "m s-1", "10 metre V wind component"),
    ):
        data[name] = (ground + value).assign_attrs(units=units, long_name=long_name)
    data.to_netcdf(path := tmp_path_factory.mktemp("charts") / "model.nc")
    return path


def scene_for(model, options):
    result = run(f"render {model} {options} -o {model.with_name('out.json')}")
    assert not result.status, result.error
    return ss.load_scene(model.with_name("out.json"))


@pytest.mark.parametrize(
    ("options", "filled"),
    [("", "t"), ("--level 300", "wind_speed"), ("--level 700", "r"), ("--level 850", "t")],
)
def test_a_level_gets_its_fill_with_heights_and_wind(model, options, filled):
    scene = scene_for(model, options)
    (level,), (lines,) = scene.layers, scene.layers[0].contours
    assert level.fill.field.name == filled and level.barbs.wind.u.name == "u"
    assert lines.field.name == "gh" and lines.extremes and scene.world == ss.Map("auto")


def test_the_surface_gets_isobars_all_the_rain_and_its_own_wind(model):
    (level,) = scene_for(model, "--level surface --smooth 2").layers
    assert (level.contours[0].field.name, level.contours[0].smooth) == ("msl", 2)
    assert level.barbs.wind.u.name == "u10" and level.fill.display.units == "mm"
    assert level.values()[level.fill.field.name].values == pytest.approx(0.003)


def test_a_named_field_comes_alone(model):
    (level,) = scene_for(model, "--level 300 --fill t").layers
    assert level.fill.field.name == "t" and not (level.contours or level.barbs)
    assert "3-D" in run(f"render {model} --level surface --fill t -o {model}.png").error


def layout_of(region, world):
    west, east, south, north = region
    lon, lat = (
        np.linspace(west, east, 30, endpoint=east - west < 360),
        np.linspace(south, north, 20),
    )
    coords = {
        "lat": ("lat", lat, {"units": "degrees_north"}),
        "lon": ("lon", lon, {"units": "degrees_east"}),
    }
    field = ss.open_fields(xr.Dataset({"a": (("lat", "lon"), lon + lat[:, None])}, coords))["a"]
    scene = ss.Scene(world)
    scene.add(ss.HorizontalSection(fill=field))
    return scene.layout()


@pytest.mark.parametrize(
    "region", [(-30, 40, 30, 60), (140, 230, 20, 55), (110, 180, -55, -10), (0, 10, 44, 48)]
)
def test_an_automatic_map_is_filled_by_its_region_and_true_to_shape(region):
    layout, (west, east, south, north) = layout_of(region, ss.Map("auto")), Region(*region)
    corners = layout.position(np.array([west, west, east, east]), np.array([south, north] * 2))
    assert corners == pytest.approx(layout.bounds.corners, abs=1e-3 * max(layout.bounds.size))
    for lat in (south + 1, north - 1):
        steps = [0, 0.1 / np.cos(np.radians(lat)), 0], [0, 0, 0.1]
        here, eastward, northward = layout.position(
            west + 1 + np.array(steps[0]), lat + np.array(steps[1])
        )
        ratio = np.linalg.norm(eastward - here) / np.linalg.norm(northward - here)
        assert ratio == pytest.approx(1, abs=0.1)
    assert isinstance(layout_of(region, ss.Map()), MapLayout)


def test_a_deep_box_fills_a_conic_map_that_keeps_most_of_it(random):
    for sign in (1, -1) * 4:
        west, width = random.uniform(-180, 300), random.uniform(40, 90)
        south, north = sorted(sign * np.array([random.uniform(20, 40), random.uniform(70, 82)]))
        layout = layout_of((west, west + width, south, north), ss.Map("auto"))
        assert "Lambert" in layout.projection.name
        left, right, bottom, top = layout.bounds
        lon, lat = layout.lonlat(*np.meshgrid(np.linspace(left, right), np.linspace(bottom, top)))
        assert ((lon - west) % 360 <= width).all() and ((lat >= south) & (lat <= north)).all()
        evenly = np.arcsin(random.uniform(*np.sin(np.radians([south, north])), 4000))
        places = layout.position(west + random.uniform(0, width, 4000), np.degrees(evenly))
        assert np.isfinite(places[:, 0]).mean() > 0.66


def test_no_crop_cuts_off_a_path_or_a_region_that_was_named(tmp_path):
    t = ss.demo_fields(5, 4, region=(-30, 40, 30, 75))["t"]
    corner = np.array([-29.0]), np.array([36.0])

    def shows_corner(*layers):
        scene = ss.Scene(ss.Map("auto"))
        for layer in layers:
            scene.add(layer)
        flat = Edition(scene, scene.moment).layout_of(layers[0], 1)
        found = {bool(np.isfinite(each.position(*corner)).all()) for each in (scene.layout(), flat)}
        assert len(found) == 1
        return found.pop()

    def wall(start):
        return ss.VerticalSection([start, (10, 55)], t)

    assert not shows_corner(ss.HorizontalSection(500, t))
    assert not shows_corner(ss.HorizontalSection(500, t), wall((0, 45)))
    assert shows_corner(ss.HorizontalSection(500, t), wall((-29, 36)))
    assert shows_corner(ss.HorizontalSection(500, t, region=(-30, 35, 30, 75)))

    scene = ss.Scene(ss.Map("auto"))
    scene.add(ss.HorizontalSection(500, t))
    before = scene.layout()
    scene.camera.look_at((0, 0, 1e7), (0, 4e6, 0))
    scene.save(tmp_path / "scene.json")
    assert ss.load_scene(tmp_path / "scene.json").layout() == before
    scene.add(wall((-29, 36)))
    assert scene.layout().projection == before.projection
    assert np.isfinite(scene.layout().position(*corner)).all()


def test_a_wall_through_a_map_of_the_jet_shows_the_jet(model):
    level, wall = scene_for(model, "--level FL340 --path 5,45/15,50").layers
    assert level.fill.field.name == wall.fill.field.name == "wind_speed"
    assert [each.contours[0].field.name for each in (level, wall)] == [
        "gh",
        "potential_temperature",
    ]


def test_a_map_of_scattered_values_is_said_to_be_empty(tmp_path):
    def one_row(h, p, y, x):
        return np.where(y == y.min(), 250.0, np.nan) + 0 * (h + p + x)

    dataset((0,), t=one_row).to_netcdf(path := tmp_path / "row.nc")
    result = run(f"render {path} --level 500 -o {tmp_path / 'out.json'}")
    assert not result.status and "only scattered values" in result.out


def test_an_automatic_map_of_a_cap_is_round_and_of_the_world_plain():
    cap = layout_of((0, 360, -90, -40), ss.Map("auto"))
    ring = cap.position(np.arange(0.0, 360, 45), -60.0) - cap.position(0.0, -90.0)
    assert np.ptp(np.linalg.norm(ring, axis=1)) < 1
    assert isinstance(layout_of((0, 360, -90, 90), ss.Map("auto")), MapLayout)


def test_an_automatic_map_stays_under_a_placed_camera_and_in_its_file(tmp_path):
    scene = ss.Scene(ss.Map("auto"))
    scene.add(ss.HorizontalSection(500, ss.demo_fields(5, 10, region=(-30, 30, 30, 65))["t"]))
    before = scene.layout().projection
    scene.camera.look_at((0, 0, 1e7), (0, 4e6, 0))
    scene.add(ss.Pole((0, 85)))  # with which it would have been the plain one
    assert scene.layout().projection == before
    scene.save(tmp_path / "scene.json")
    assert ss.load_scene(tmp_path / "scene.json").layout() == scene.layout()
