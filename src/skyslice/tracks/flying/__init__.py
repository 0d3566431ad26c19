"""Flies a route: its times, heights and headings in a forecast's wind."""
