"""The editor of a path or a route: a map from above, the curtain unrolled, and the legs' table."""
