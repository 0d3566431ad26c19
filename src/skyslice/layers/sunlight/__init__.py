"""The Sun along a flight, and night on the map."""
