"""A layer of one's own: a radar's range rings, over a synthetic cyclone. Drag its knob."""

import numpy as np

import skyslice as ss

EARTH_RADIUS = 6371e3  # m


@ss.register_layer
class RangeRings(ss.Layer):
    """Three rings round a radar's site, out to `reach` metres."""

    site = ss.Setting(ss.as_place)
    reach = ss.Setting(ss.Number(1e3, 3e6, "m"))
    name = ss.Setting(ss.as_text, invalidates=["primitives", "caption"])
    color = ss.Setting(ss.as_color, invalidates=["primitives"])
    width = ss.Setting(ss.Number(0.5, 8), invalidates=["primitives"])

    def __init__(self, site, reach=450e3, name="Radar", color="navy", width=2):
        self.site, self.reach, self.name = site, reach, name
        self.color, self.width = color, width

    def ring(self, radius):
        """Return the longitudes and latitudes of a circle round the site, from north."""
        lon, lat = np.radians(self.site)
        bearing, arc = np.linspace(0, 2 * np.pi, 181), radius / EARTH_RADIUS
        north, east = np.sin(arc) * np.cos(bearing), np.sin(arc) * np.sin(bearing)
        lons = lon + np.arctan2(east, np.cos(lat) * np.cos(arc) - np.sin(lat) * north)
        lats = np.arcsin(np.sin(lat) * np.cos(arc) + np.cos(lat) * north)
        return np.degrees(lons), np.degrees(lats)

    def bounds(self):
        return ss.Bounds.round(*self.ring(self.reach))

    def primitives(self, stage):
        site = stage.position(*self.site)
        rings = [stage.position(*self.ring(self.reach * k / 3)) for k in (1, 2, 3)]
        return [
            *[ss.Lines.through(ring, color=self.color, width=self.width) for ring in rings],
            ss.Lines.through([site], "markers", color=self.color),
            ss.Labels((self.name,), rings[-1][:1], strong=True),
        ]

    def caption(self, stage, primitives):
        return ss.CaptionPart(remark=f"{self.name}: rings every {self.reach / 3000:.0f} km")

    def handles(self, stage, view):
        return [ss.Handle(stage.position(*self.site), self.move, hint="Drag to move the radar")]

    def move(self, drag):
        self.site = drag.place() or self.site


fields = ss.demo_fields(region=(-35, 20, 38, 66))
scene = ss.Scene()
scene.add(ss.HorizontalSection(fill=ss.Fill(fields["t"].at_level(-1), "RdYlBu_r")))
rings = scene.add(RangeRings((-9, 52.7), reach=750e3, name="Shannon"))

if __name__ == "__main__":
    scene.show()
