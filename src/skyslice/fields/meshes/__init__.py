"""Grids that are not rows and columns."""
