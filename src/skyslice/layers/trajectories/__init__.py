"""The layer for tracks, and the line chains that draw it."""
