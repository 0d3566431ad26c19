"""The Sun, the Moon and the planets."""
