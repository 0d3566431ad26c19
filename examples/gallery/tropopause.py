"""Potential temperature and the wind on the dynamical tropopause."""

import skyslice as ss

fields = ss.demo_fields(days=0, region=(-60, 30, 30, 72))
scene = ss.Scene(ss.Map())
scene.add(
    ss.HorizontalSection(on=(abs(fields["pv"]), 2e-6), fill=fields["theta"], barbs=fields.wind)
)
scene.camera.frame(15, 45)
