"""Keeping work: scenes as JSON, pictures and films."""
