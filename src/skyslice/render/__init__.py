"""Draws primitives on the GPU: one renderer and shader each. It imports no layer."""
