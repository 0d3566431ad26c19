"""Sections as flat matplotlib figures, for print."""
