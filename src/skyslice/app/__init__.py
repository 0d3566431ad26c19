"""Interactive hosts for a scene."""
