"""Air parcels, carried by a model's wind."""
