"""Questions about tracks, answered on their curves: approaches, apsides, eclipses and passes."""
