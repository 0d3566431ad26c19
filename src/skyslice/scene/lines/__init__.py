"""Line chains: their storage, bounds, level of detail and styles."""
