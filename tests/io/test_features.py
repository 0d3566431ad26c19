"""Points, lines and areas are read from each format, and a damaged file's error names the place."""

import json
import math
import zipfile

import numpy as np
import pandas as pd
import pytest
import shapely
from overlay_samples import AIRPORTS, area, box, collection, feature

import skyslice as ss
from skyslice.io.features import gathering, opening
from skyslice.io.features.formats import holds_features
from skyslice.io.features.limits import GROUND, SEA, STANDARD, limits_of
from skyslice.io.features.opening import open_features
from skyslice.io.files import find_files

KML = """<?xml version="1.0" encoding="UTF-8"?>
<kml xmlns="http://www.opengis.net/kml/2.2" xmlns:gx="http://www.google.com/kml/ext/2.2"><Document>
<NetworkLink><Link><href>other.kml</href></Link></NetworkLink>
<Folder><name>Sites</name><Placemark><name>Ny-Ålesund &amp; mast</name>
<Point><coordinates>11.9, 78.9,0</coordinates></Point></Placemark></Folder>
<Placemark><name>Range</name><ExtendedData><Data name="floor"><value>FL95</value></Data>
<SchemaData><SimpleData name="class">D</SimpleData></SchemaData></ExtendedData>
<MultiGeometry><Polygon><extrude>1</extrude><altitudeMode>absolute</altitudeMode>
<outerBoundaryIs><LinearRing><coordinates>0,0,9000 4,0,9000 4,4,9000 0,4,9000</coordinates>
</LinearRing></outerBoundaryIs><innerBoundaryIs><LinearRing>
<coordinates>1,1 2,1 2,2 1,2 1,1</coordinates></LinearRing></innerBoundaryIs></Polygon>
<gx:Track><gx:coord>-45 60 0</gx:coord><gx:coord>45 60 0</gx:coord></gx:Track></MultiGeometry>
</Placemark></Document></kml>"""
GPX = """<gpx version="1.1" xmlns="http://www.topografix.com/GPX/1/1">
<wpt lat="48" lon="11"><name>A</name></wpt>
<rte><name>Plan</name><rtept lat="48" lon="11"><name>A</name></rtept>
<rtept lat="50" lon="11"><name>B</name></rtept></rte>
<trk><name>Flown</name><trkseg><trkpt lat="0" lon="179"/><trkpt lat="0" lon="-179"/></trkseg>
<trkseg><trkpt lat="1" lon="0"/><trkpt lat="2" lon="0"/></trkseg></trk></gpx>"""


@pytest.fixture
def written(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("rings", "square_degrees"),
    [
        ([box(0, 4, 0, 4), box(1, 2, 1, 2)], 15),
        ([box(0, 4, 0, 4)[:-1]], 16),  # left open
        ([box(170, -170, 0, 10), box(-178, -176, 2, 4)], 196),
        ([box(170, 190, 0, 10)], 200),
        ([box(-100, 100, 0, 10)], 2000),
        ([box(-180, 180, -10, 10)], 7200),
        ([box(-180, 180, -10, 10)[::-1]], 7200),
        ([box(-180, 180, -90, -80)], 3600),
        ([[[lon, 80] for lon in (0, 90, 180, -90, 0)]], 3600),
        (
            [[[lon, -70] for lon in range(-180, 181, 30)], [[x, -80] for x in (90, 0, -90, 180)]],
            3600,
        ),
        ([[[0, 0], [2, 2], [2, 0], [0, 2], [0, 0]]], 2),  # a bow tie
    ],
)
def test_areas_are_what_their_rings_enclose(rings, square_degrees):
    parts = open_features(area(*rings)).parts
    assert shapely.area(parts).sum() == pytest.approx(square_degrees)
    assert shapely.is_valid(parts).all() and abs(shapely.bounds(parts)).max() <= 180


def test_collections_and_null_geometries():
    members = [feature("MultiPoint", [[1, 2, 30], [3, 4]]), feature("LineString", [[0, 0], [9, 0]])]
    mixed = {"type": "GeometryCollection", "geometries": [each["geometry"] for each in members]}
    null = {"type": "Feature", "geometry": None, "properties": None, "id": 7}
    overlay = ss.Overlay(collection(null, {"type": "Feature", "geometry": mixed}))
    assert overlay.features.owners.tolist() == [1, 1, 1] and overlay.names == ["7", ""]
    assert overlay.features.notes == ("1 of 2 features have no place or shape",)
    assert open_features([shapely.Point(1, 2), shapely.box(0, 0, 1, 1)]).shapes.tolist() == [0, 3]


@pytest.mark.parametrize("zipped", [False, True])
def test_kml(written, zipped):
    path = written("sites.kml", KML)
    written("other.kml", KML)
    if zipped:
        with zipfile.ZipFile(path := path.with_suffix(".kmz"), "w") as archive:
            archive.writestr("doc.kml", KML)
    overlay = ss.Overlay(path)
    point, polygon, line = overlay.features.parts
    assert overlay.names == ["Ny-Ålesund & mast", "Range"] and "NetworkLink" in str(
        overlay.features.notes
    )
    assert (point.x, point.y, polygon.area) == (11.9, 78.9, 15)
    vertex = math.degrees(math.atan(math.tan(math.radians(60)) / math.cos(math.radians(45))))
    assert line.bounds[3] == pytest.approx(vertex, abs=0.01)
    floors, ceilings, _ = overlay.content.limits
    assert (floors.metres[1], ceilings.metres[1]) == pytest.approx((95 * 30.48, 9000))
    assert ss.Overlay(path, where="folder=sites").names == ["Ny-Ålesund & mast"]


def test_gpx(written):
    overlay = ss.Overlay(written("plan.xml", GPX))
    assert overlay.names == ["A", "B", "Plan", "Flown"]
    lengths = np.bincount(overlay.features.owners, shapely.length(overlay.features.parts))
    assert lengths == pytest.approx([0, 0, 2, 3])


def test_tables(written):
    overlay = ss.Overlay(written("airports.csv", AIRPORTS))
    assert overlay.names == ["EDMO", "007", "NA", "BIKF", "EINN"]
    assert overlay.features.shapes.tolist() == [0] * 5
    typed = "Our sites\n\nStation;Latitude;Longitude\nOne;48°30'N;11°15'W\nNone;;\nTwo;-3,5;200\n"
    points = shapely.get_coordinates(open_features(written("typed.csv", typed)).parts)
    assert points.tolist() == [[-11.25, 48.5], [-160, -3.5]]
    frame = pd.DataFrame({"lat": [1, 2], "lon": [3, 4]}, index=["P", "Q"])
    assert ss.Overlay(frame).names == ["P", "Q"]


@pytest.mark.parametrize(
    ("text", "is_overlay"),
    [
        (AIRPORTS, True),
        ("ICAO;Lat;Lon\nEDMO;48,1;11,3\n", True),
        ("lon,lat\n1,2\n3,4\n", False),
        ("name,time,lon,lat\nA,2024-01-01T00,1,2\nB,2024-01-01T01,3,4\n", False),
        ("name,lon,lat,flight level\nA,1,2,100\nB,3,4,200\n", False),
        ("name,lon,lat\nA,1,2\nA,3,4\nB,1,2\nB,3,4\n", False),
    ],
)
def test_a_table_with_names_and_no_times_is_of_places(written, text, is_overlay):
    assert holds_features(find_files(written("table.csv", text))[0]) == is_overlay


@pytest.mark.parametrize(
    ("properties", "metres", "reference"),
    [
        ({"floor": "FL 195"}, 19500 * 0.3048, STANDARD),
        ({"Lower": "2,500 ft AMSL"}, 762, SEA),
        ({"lower": "1000ft GND"}, 304.8, GROUND),
        ({"floor": "SFC"}, 0, GROUND),
        ({"floor": 0}, 0, SEA),
        ({"floor_m": 1200}, 1200, SEA),
        ({"lowerLimit": {"value": 65, "unit": 6, "referenceDatum": 2}}, 1981.2, STANDARD),
        ({"lowerLimit": {"value": 1000, "unit": 1, "referenceDatum": 0}}, 304.8, GROUND),
        ({"lowerCeiling": {"value": 300, "unit": "M", "referenceDatum": "MSL"}}, 300, SEA),
        ({"LOWER_VAL": "230", "LOWER_UOM": "FL", "LOWER_CODE": "STD"}, 7010.4, STANDARD),
        ({"ceiling": "UNL"}, 0, GROUND),
    ],
)
def test_floors(properties, metres, reference):
    limits = limits_of(open_features(area(box(0, 1, 0, 1), **properties)))
    assert limits.floors.metres[0] == pytest.approx(metres) and limits.are_known[0]
    assert limits.floors.references[0] == reference and limits.ceilings.metres[0] == math.inf


def second(item):
    return json.dumps(collection(feature("Point", [0, 0]), item), indent=1)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.geojson", "\n".join(second(None).split("\n")[:9]), "line 9: the JSON is truncated"),
        ("a.geojson", second(feature("Point", [48, 100])), "feature 2: .* Longitude comes first"),
        ("a.geojson", second(feature("Point", [math.nan, 0])), "feature 2: .* no longitude"),
        ("a.geojson", second(feature("Point", ["1", "2"])), "feature 2: .* positions"),
        ("a.geojson", second(feature("Polygon", box(0, 1, 0, 1))), "feature 2: .* positions"),
        ("a.geojson", second(area([[0, 0], [1, 1]])), "feature 2: a ring has 2"),
        ("a.geojson", second(feature("Circle", [0, 0])), "feature 2: .*'Circle'"),
        ("a.geojson", json.dumps(collection() | {"crs": "EPSG:25832"}), "crs is EPSG:25832"),
        ("a.geojson", "[" * 10**5, "nested too deeply"),
        ("a.kml", KML[: KML.index("78.9")], "line 5: the XML is truncated"),
        ("a.kml", KML.replace("2,1 ", "2,x "), "line 11: '2,x' is no longitude"),
        ("a.kml", '<!DOCTYPE kml [<!ENTITY a "b">]>\n<kml>&a;</kml>', "line 2: XML entities"),
        ("a.kmz", "PK\x03\x04 and no more", "archive is truncated"),
        ("a.gpx", GPX.replace('lat="50" ', ""), "line 4: '11,' is no longitude"),
        ("a.csv", AIRPORTS.replace("67.82", "north"), "line 4: 'north' in column lat"),
        ("a.csv", AIRPORTS.replace("67.82", "167.82"), "line 4: "),
    ],
    ids=range(16),
)
def test_damage_is_placed(written, name, text, message):
    with pytest.raises(ss.FileError, match=f"{name}.*{message}"):
        ss.Overlay(written(name, text))


def test_sizes_are_limited(written, monkeypatch):
    monkeypatch.setattr(opening, "MOST_BYTES", 100)
    with pytest.raises(ss.FileError, match="limit of 100"):
        ss.Overlay(written("a.kml", KML))
    monkeypatch.setattr(gathering, "MOST_POINTS", 100)
    with pytest.raises(ss.FileError, match="limit of 100"):
        ss.Overlay(feature("LineString", [[0, 0], [90, 0]]))
