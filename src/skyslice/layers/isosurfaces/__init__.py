"""The surface on which a field has a value, as a body in space."""
