"""Time sections: a place, a path or a band of latitudes, through all of a forecast."""
