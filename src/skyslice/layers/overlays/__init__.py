"""Places, lines and airspaces over a map, and where sections cut those."""
