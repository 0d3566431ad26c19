"""A map, a cross-section and rising air."""

import skyslice as ss

scene = ss.demo_scene()
