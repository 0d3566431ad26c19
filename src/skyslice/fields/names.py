"""Names of quantities that fields and tracks share."""

WRF_THETA = "perturbation_potential_temperature"  # θ − 300 K

# The pairs that mean one quantity wherever they are met. A track's own "speed" is no wind.
_UNMISTAKABLE = {
    "theta": "potential_temperature",
    "theta_e": "equivalent_potential_temperature",
    "rh": "relative_humidity",
    "gh": "geopotential_height",
    "pv": "potential_vorticity",
}
SYNONYMS = _UNMISTAKABLE | {name: short for short, name in _UNMISTAKABLE.items()}
