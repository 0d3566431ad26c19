"""A measurement against a model, along a flight."""
