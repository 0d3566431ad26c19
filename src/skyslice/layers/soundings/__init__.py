"""Soundings: the column over one place, as a skew-T and a hodograph."""
