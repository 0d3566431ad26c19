"""Line chains beside pygfx on a GPU, or VTK on the CPU adapter. The camera moves every frame."""

import argparse
import gc
import tracemalloc
from pathlib import Path

import numpy as np
from line_peers import pygfx_frames, vtk_frames
from line_scenes import FOV, WIDTH, bundle, eye_at, orbit
from PIL import Image
from timing import SIZE, median_ms, row, start_table

import skyslice as ss
from skyslice.render import gpu
from skyslice.render.chain_pages import Mirrors

MILLION = 1_000_000


def frames_of(layer):
    scene = ss.Scene(ss.Space(), background="black", annotations=False)
    scene.add(layer)

    def frame(index):
        scene.camera.look_at(eye_at(index), (0, 0, 0), up=(0, 0, 1), fov=FOV)
        scene.draw(SIZE)

    frame.picture = lambda: scene.snapshot(SIZE)
    return frame


def chain_of(xyz):
    chain = ss.LineChain("strip", color="white", width=WIDTH)
    chain.append(xyz)
    return chain


def compare(work, ours, peer_name, peer, pictures):
    row(work, median_ms(ours), peer_name, peer and median_ms(peer))
    for name, frames in (("skyslice", ours), (peer_name, peer)):
        if pictures and hasattr(frames, "picture"):
            frames(0)
            Image.fromarray(frames.picture()[..., :3]).save(pictures / f"{work}, {name}.png")


def on_gpu(pictures):
    xyz = orbit(5 * MILLION, 5000)
    chain, peer = chain_of(xyz), pygfx_frames(xyz)
    ours = frames_of(chain)
    compare("Orbit, 5 million", ours, "pygfx", peer, pictures)
    chain.lod = False
    compare("Orbit, 5 million, every point", ours, "pygfx", peer, None)
    compare("Dense, 50 million", frames_of(chain_of(orbit(50 * MILLION, 100))), "", None, pictures)

    xyz, values = bundle()
    tracks = ss.Tracks.from_arrays(x=xyz[..., 0], y=xyz[..., 1], z=xyz[..., 2], value=values)
    parted = np.pad(
        np.dstack([xyz, values]), ((0, 0), (0, 1), (0, 0)), constant_values=np.nan
    ).reshape(-1, 4)
    ours = frames_of(ss.Trajectories(tracks, color="value", width=WIDTH))
    compare("Bundle", ours, "pygfx", pygfx_frames(parted[:, :3], parted[:, 3]), pictures)


def on_cpu(pictures):
    for work, xyz in (
        ("Dense, 5 million", orbit(5 * MILLION, 100)),
        ("Orbit, 1 million", orbit(MILLION, 1000)),
    ):
        compare(work, frames_of(chain_of(xyz)), "VTK", vtk_frames(xyz), pictures)


def appending():
    """Each append is followed by what the next frame would do for it: bounds and upload.

    The two lengths take turns, on a fresh short chain each round, to see the same machine.
    """
    more, long = orbit(1000, 1), (chain_of(orbit(20 * MILLION, 20_000)), Mirrors())

    def time_appends(chain, mirrors):
        def append(index):
            chain.append(more)
            mirrors.update(chain.storage)

        spent = median_ms(append, most=8)
        gpu.get().flush()
        return spent

    rounds = [
        (time_appends(chain_of(orbit(10_000, 10)), Mirrors()), time_appends(*long))
        for _ in range(40)
    ]
    for length, spent in zip(("10 thousand", "20 million"), np.median(rounds, axis=0), strict=True):
        row(f"Appending 1,000 points to {length}", spent)


def memory():
    """Count the host's allocations and every GPU buffer alive, for a chain that grew in pieces."""
    import wgpu

    def gpu_bytes():
        gc.collect()
        return sum(each.size for each in gc.get_objects() if isinstance(each, wgpu.GPUBuffer))

    xyz, before = orbit(5 * MILLION, 5000), gpu_bytes()
    tracemalloc.start()
    chain = chain_of(xyz[:0])
    for piece in np.array_split(xyz, 500):
        chain.append(piece)
    frame = frames_of(chain)
    print()
    for chain.lod in (True, False):
        frame(0)
        host, device = (
            tracemalloc.get_traced_memory()[0] / len(xyz),
            (gpu_bytes() - before) / len(xyz),
        )
        print(
            f"Orbit, 5 million, lod={chain.lod}: {host:.1f} bytes a point on the host, "
            f"{device:.1f} on the GPU."
        )
    tracemalloc.stop()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pictures", type=Path, help="a folder for a frame of each scene")
    options = parser.parse_args()
    start_table()
    (on_cpu if gpu.get().info["adapter_type"] == "CPU" else on_gpu)(options.pictures)
    appending()
    memory()


if __name__ == "__main__":
    main()
