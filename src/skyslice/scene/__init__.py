"""What to show: worlds, the camera, the clock, styles, and what layers and primitives are."""
