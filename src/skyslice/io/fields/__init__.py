"""Readers of model output."""
