"""Line chains: points in scene coordinates that grow while they are shown."""
