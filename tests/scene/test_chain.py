import itertools

import numpy as np
import pytest

import skyslice as ss
from skyslice.scene.lines import bounds, selection


def walk(random, count):
    return np.cumsum(np.cumsum(random.normal(size=(count, 3)), axis=0), axis=0)


def in_pieces(points, random, kind="strip"):
    chain = ss.LineChain(kind)
    for piece in np.split(points, np.sort(2 * random.integers(len(points) // 2, size=25))):
        chain.append(piece)
        chain.storage.measure()
    return chain


def farthest_skipped(points, stride):
    """By brute force, in the units of `points`."""
    index = np.arange(len(points))
    start = points[index // stride * stride]
    along = points[np.minimum(index // stride * stride + stride, len(points) - 1)] - start
    share = np.sum((points - start) * along, axis=1) / np.maximum(np.sum(along**2, axis=1), 1e-300)
    return np.linalg.norm(points - start - np.clip(share, 0, 1)[:, None] * along, axis=1)


@pytest.mark.parametrize(
    ("kind", "shared"), [("strip", 1), ("ribbon", 2), ("segments", 0), ("markers", 0)]
)
def test_chunks_grow_with_the_chain_and_never_move(kind, shared):
    chain = ss.LineChain(kind)
    chain.append(np.zeros((2, 3)))
    first = chain.storage.pages[0].points
    while len(chain) < 200_000:
        chain.append(np.zeros((40, 3)))
    chunks = chain.chunks
    assert chain.storage.pages[0].points is first
    assert (len(chunks[0]), len(chunks[-1])) == (64, 65_536)
    for before, chunk in itertools.pairwise(chunks):
        assert before.stop - chunk.start == shared
        assert len(chunk) == min(before.stop + before.stop % 2, 65_536)


def test_reserving_makes_chunks_as_large_as_the_need():
    chain = ss.LineChain()
    chain.reserve(1000)
    assert (len(chain), chain.chunks) == (0, [range(1000)])


@pytest.mark.parametrize("kind", ["strip", "ribbon", "segments"])
def test_points_read_back_exactly_after_any_writes(random, kind):
    points = walk(random, 9000) + 1.5e11
    chain = in_pieces(points, random, kind)
    for start in [
        *random.integers(8000, size=10),
        *(chunk.start for chunk in chain.chunks if chunk.start < 8000),
    ]:
        count = random.integers(1, 900)
        chain[start : start + count] = points[start : start + count] = walk(random, count)
    np.testing.assert_array_equal(chain[:], points)
    np.testing.assert_array_equal(chain[-5:10:-7], points[-5:10:-7])
    np.testing.assert_array_equal(chain[-1], points[-1])


def test_distances_follow_a_change_and_skip_gaps(random):
    points = walk(random, 150_000)
    chain = in_pieces(points, random)
    chain[5] = points[5] = (1e6, 0, 0)
    chain[70_000] = points[70_000] = (0, np.nan, 0)
    expected = np.append(0, np.nancumsum(np.linalg.norm(np.diff(points, axis=0), axis=1)))
    indices = [0, 5, 6, 70_001, 149_999, *(c.start for c in chain.chunks if c.start < 150_000)]
    np.testing.assert_allclose([chain.distance(i) for i in indices], expected[indices], rtol=1e-12)


def test_colours_read_back():
    chain = ss.LineChain(color="blue")
    chain.append([0, 0, 0])
    chain.append([[1, 0, 0], [2, 0, 0]], colors=[[1, 0, 0, 0.2], [0, 1, 0, 1]])
    chain.write(2, [2, 0, 0], colors="white")
    assert chain.color_at(slice(None)).tolist() == [[0, 0, 1, 1], [1, 0, 0, 0.2], [1, 1, 1, 1]]
    assert chain.color_at(1).tolist() == [1, 0, 0, 0.2]


@pytest.mark.parametrize(
    "change",
    [
        lambda c: c.append(np.zeros((2, 2))),
        lambda c: c.append(np.zeros((1, 2, 3))),
        lambda c: c.append(np.zeros((3, 3))),
        lambda c: c.append([[0, 0, 0], [0, -np.inf, 0]]),
        lambda c: c.append([["a"] * 3] * 2),
        lambda c: c.append([[0, 0, 0], [0, 0]]),
        lambda c: c.append(np.zeros((2, 3)), colors=np.zeros((3, 3))),
        lambda c: c.append(np.zeros((2, 3)), colors=[[255, 0, 0]] * 2),
        lambda c: c.append(np.zeros((2, 3)), times=[0, np.inf]),
        lambda c: c.__setitem__(slice(0, 2), np.zeros((3, 3))),
        lambda c: c.__setitem__(0, [np.inf, 0, 0]),
        lambda c: c.__setitem__(2, [0, 0, 0]),
        lambda c: c.write(1, np.zeros((2, 3))),
        lambda c: c.reserve(1e12),
        lambda c: setattr(c, "width", -1),
        lambda c: setattr(c, "colour", "red"),
        lambda c: setattr(c, "kind", "strip"),
    ],
)
def test_a_mistake_leaves_the_chain_as_it_was(change):
    chain = ss.LineChain("segments", width=2)
    chain.append(np.ones((2, 3)))
    with pytest.raises(ss.SkysliceError):
        change(chain)
    assert (chain[:].tolist(), chain.width, chain.carries) == ([[1, 1, 1]] * 2, 2, None)


def test_bounds_are_never_too_small(random):
    points = walk(random, 30_000)
    chain = in_pieces(points, random)
    for index in random.integers(len(points), size=20):
        chain[index] = points[index] = points[index] + random.normal(0, 1e4, 3)
    for page in chain.storage.measured_pages():
        spans = [(page.blocks, page.block_bounds[:, :-4]), (page.chunks, page.chunk_bounds)]
        for (first, last, *_), row in (
            pair for table in spans for pair in zip(*table, strict=True)
        ):
            if len(held := points[page.first + first : page.first + last + 1]):
                np.testing.assert_array_equal(
                    row[:6], np.append(held.min(axis=0), held.max(axis=0))
                )
                truth = [
                    farthest_skipped(held, 2**level).max()
                    for level in range(1, len(row) - bounds.ERROR + 1)
                ]
                assert np.all(row[bounds.ERROR :] >= np.array(truth) - 1e-7)
                assert np.all(row[bounds.ERROR :] <= 30 * np.maximum.accumulate(truth) + 1e-7)


@pytest.mark.parametrize("count", [2, 64, 4097, 4098, 70_001])
def test_pieces_give_the_bounds_of_one_write(random, count):
    points, bulk, pieced = walk(random, count), ss.LineChain(), ss.LineChain()
    points[count // 2] = np.nan if count > 5000 else points[count // 2]
    bulk.append(points)
    pieced.reserve(count)
    for piece in np.split(points, np.sort([1, *random.integers(count, size=60)])):
        pieced.append(piece * 3)
        pieced.storage.measure()
        pieced[len(pieced) - len(piece) :] = piece
        pieced.storage.measure()
    (ours,), (theirs,) = pieced.storage.measured_pages(), bulk.storage.measured_pages()
    for table in ("errors", "block_bounds", "chunk_bounds"):
        np.testing.assert_array_equal(getattr(ours, table), getattr(theirs, table))


@pytest.mark.parametrize("orthographic", [False, True])
def test_every_point_in_view_is_within_half_a_pixel_of_what_is_drawn(random, orthographic):
    angle = np.linspace(0, 60, 150_000)
    points = np.c_[np.cos(angle), np.sin(angle), angle / 40] + random.normal(
        0, 2e-6, (len(angle), 3)
    )
    chain, camera, saved = in_pieces(points, random), ss.Camera(), []
    camera.orthographic = orthographic
    for distance in np.geomspace(0.003, 300, 16):  # the first of these are inside the bounds
        target = points[random.integers(len(points))]
        camera.look_at(
            target + distance * random.normal(size=3), target, fov=random.uniform(10, 120)
        )
        view = camera.view((640, 400))
        sight = selection.Sight.of(view, 320, 200, (320, 200), (-np.inf, np.inf))
        pixels, miss, drawn = view.project(points), np.full(len(points), np.inf), 0
        chosen = selection.select(
            chain.storage.measured_pages(), sight, range(len(chain)), True, False, False
        )
        for page, start, stop, count in chosen.parts:
            for first, last, stride in chosen.runs[start:stop, :3].astype(int):
                span = slice(page.first + first, page.first + last + 1)
                miss[span] = farthest_skipped(pixels[span], stride) if stride > 1 else 0
            drawn += count
        assert miss[np.all((pixels >= 0) & (pixels <= (640, 400)), axis=1)].max() <= 0.5
        saved.append(len(points) / drawn)
    assert saved[0] > 1.5  # by culling
    assert saved[-1] > 200
