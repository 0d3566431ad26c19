"""What all the rest builds on: errors, units, times, geodesy and compiled kernels."""
