"""Synthetic features, as GeoJSON."""


def box(west, east, south, north):
    return [[west, south], [east, south], [east, north], [west, north], [west, south]]


def feature(kind, coordinates, **properties):
    geometry = {"type": kind, "coordinates": coordinates}
    return {"type": "Feature", "properties": properties, "geometry": geometry}


def area(*rings, **properties):
    return feature("Polygon", list(rings), **properties)


def collection(*features):
    return {"type": "FeatureCollection", "features": list(features)}


BOX_AND_SITE = collection(
    area(box(-10, 10, 40, 55), name="Box", floor="GND", top=250),
    feature("Point", [15, 50], name="Site"),
)
AIRPORTS = """name,lon,lat,altitude
EDMO,11.28,48.08,1947
007,11.79,48.35,1487
NA,20.34,67.82,1508
BIKF,-22.6,63.98,171
EINN,-8.92,52.7,46
"""
