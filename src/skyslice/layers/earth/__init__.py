"""The Earth, for scenes in `Space`."""
