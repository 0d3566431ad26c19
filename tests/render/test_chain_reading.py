import numpy as np
import pytest
from pictures import SIZE, chain, rgb, space

import skyslice as ss


def farthest_skipped(points, stride):
    kept = np.append(np.arange(0, len(points) - 1, stride), len(points) - 1)
    segment = np.arange(len(points) - 1) // stride
    start, way = points[kept[segment]], np.diff(points[kept], axis=0)[segment]
    offset = points[:-1] - start
    share = np.clip(np.sum(offset * way, axis=1) / np.sum(way * way, axis=1), 0, 1)
    return np.linalg.norm(offset - share[:, None] * way, axis=1).max()


def test_each_chunk_tells_its_box_and_its_errors(random):
    points = np.cumsum(random.normal(size=(9000, 3)), axis=0)
    line = ss.LineChain()
    for part in np.array_split(points, 50):
        line.append(part)
    points[700] += 500
    line[700] = points[700]
    assert len(line.chunks) > 3
    for number, room in enumerate(line.chunks):
        indices, low, high = line.chunk_bounds(number)
        assert indices == range(room.start, min(room.stop, 9000))
        assert np.array_equal([low, high], [points[indices].min(0), points[indices].max(0)])
        truth = np.array([farthest_skipped(points[indices], 2**k) for k in range(1, 13)])
        assert np.all(line.lod_errors(number) >= truth)
        assert line.lod_errors(number)[0] == pytest.approx(truth[0])


def test_an_empty_chunk_has_no_box():
    line = chain(np.eye(3))
    line.reserve(1000)
    indices, low, high = line.chunk_bounds(-1)
    assert not indices
    assert np.isnan([low, high]).all()
    assert not line.lod_errors(-1).any()
    with pytest.raises(ss.OutOfRangeError, match="Chunk 9"):
        line.chunk_bounds(9)
    with pytest.raises(ss.ArgumentError, match="Only a strip"):
        chain(np.eye(3), "markers").lod_errors(0)


@pytest.mark.parametrize("kind", ["strip", "markers"])
def test_colours_are_written_and_uploaded_without_their_points(random, kind):
    points = np.cumsum(random.normal(size=(3000, 3)), axis=0)
    colors = random.integers(0, 256, (3000, 3), np.uint8)
    line = chain(points, kind, colors=colors)
    scene = space(line)
    scene.draw(SIZE)
    colors[1000:1500] = 255, 0, 0
    colors[1500:1600] = random.integers(0, 256, (100, 3))
    line.write(slice(1000, 1500), colors="red")
    line.write(1500, colors=colors[1500:1600])
    assert 4 * 600 <= scene.draw(SIZE).uploaded_bytes < 4 * 600 + 500
    assert np.array_equal(line.color_at(slice(None))[:, :3] * 255, colors)
    assert np.array_equal(line[:], points)
    assert np.array_equal(rgb(scene), rgb(space(chain(points, kind, colors=colors))))


@pytest.mark.parametrize(
    "change",
    [
        lambda line: line.write(0),
        lambda line: line.write(2, values=[1, 2]),
        lambda line: line.write(slice(0, 3), values=[1, 2]),
        lambda line: line.write(slice(0, 3, 2), values=1),
        lambda line: line.write(0, colors="red"),
    ],
)
def test_a_mistaken_write_changes_no_value(change):
    line = chain(np.eye(3), values=[5, 6, 7])
    with pytest.raises(ss.SkysliceError):
        change(line)
    assert line.arrays()["values"].tolist() == [5, 6, 7]
