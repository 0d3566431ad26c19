"""Where a viewer runs: a window, a Qt program, a notebook or a browser."""
