"""Results that are costly to make, and their memory budget. No GPU."""
