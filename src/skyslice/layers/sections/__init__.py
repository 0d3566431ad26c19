"""Maps and cross-sections through fields."""
