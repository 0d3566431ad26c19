"""The names of the fields that are derived on need."""

DERIVED = (
    "wind_speed",
    "eastward_wind",
    "northward_wind",
    "temperature",
    "potential_temperature",
    "equivalent_potential_temperature",
    "relative_humidity",
    "geopotential_height",
    "omega",
    "vorticity",
    "divergence",
    "potential_vorticity",
)
SHORT_NAMES = {
    "speed": "wind_speed",
    "u_true": "eastward_wind",
    "v_true": "northward_wind",
    "t": "temperature",
    "theta": "potential_temperature",
    "theta_e": "equivalent_potential_temperature",
    "rh": "relative_humidity",
    "gh": "geopotential_height",
    "pv": "potential_vorticity",
}
# The pairs that mean one quantity wherever they are met. A track's own "speed" is no wind.
_UNMISTAKABLE = {short: SHORT_NAMES[short] for short in ("theta", "theta_e", "rh", "gh", "pv")}
SYNONYMS = _UNMISTAKABLE | {name: short for short, name in _UNMISTAKABLE.items()}
