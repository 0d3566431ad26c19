"""Weather maps, cross-sections and trajectories in one live 3-D scene."""
