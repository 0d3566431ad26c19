"""Trajectory data and its reference frames. No GPU."""
