"""A propagator appends to a chain while it is watched. Click the line to follow its end."""

import numpy as np

import skyslice as ss

GM, STEP = 3.986004418e14, 10.0  # m³/s², s

scene = ss.Scene(ss.Space(), background="black")
scene.add(ss.Earth())
chain = scene.add(ss.LineChain("strip", color="gold", width=1.5))
scene.camera.look_at((0, -6e7, 4e7), (0, 0, 0))
position, velocity = np.array([7e6, 0, 0]), np.array([0, 6600.0, 3700.0])


def propagate(steps=50):
    """Leapfrog, with a weak thrust along the way, which makes a spiral."""
    for _ in range(steps):
        position[:] += velocity * STEP / 2
        gravity = -GM * position / np.linalg.norm(position) ** 3
        velocity[:] += (gravity + 0.004 * velocity / np.linalg.norm(velocity)) * STEP
        position[:] += velocity * STEP / 2
        chain.append(position)


if __name__ == "__main__":
    scene.show(on_frame=propagate)
