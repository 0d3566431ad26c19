"""What to show: worlds, the camera, layers and styles. No GPU."""
