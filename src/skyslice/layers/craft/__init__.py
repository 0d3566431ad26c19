"""Spacecraft: a shape on a track, with its attitude and its sensor."""
