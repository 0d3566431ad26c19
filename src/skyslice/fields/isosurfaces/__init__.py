"""Finds the surface on which a field has a value, on the CPU."""
