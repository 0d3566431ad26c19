"""Named points, lines and areas, from GeoJSON, KML, GPX and tables of places."""
