"""What the compiled loops of a flight share with the code that runs without them."""

U, V, TEMPERATURE, GROUND, OFF_LEVELS = range(5)  # the rows of a table of the air
SOUND = (1.4 * 287.05287) ** 0.5  # m/s at 1 K, in dry air
