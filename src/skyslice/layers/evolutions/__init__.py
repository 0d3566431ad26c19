"""A variable along tracks, against time."""
