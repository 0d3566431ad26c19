"""The controls beside, under and over the scene."""
