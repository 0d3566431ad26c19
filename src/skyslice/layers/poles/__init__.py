"""A pole with the scene's vertical scale, which can stand anywhere."""
