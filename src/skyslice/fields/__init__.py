"""Gridded model data: grids, levels, fields and their sampling. No GPU."""
