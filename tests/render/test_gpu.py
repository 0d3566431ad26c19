"""Writes and read-backs keep their order, however they are grouped into submissions."""

import numpy as np

from skyslice.gpu.context import gpu

WORDS = 4096


def test_the_last_write_wins_among_few_many_and_large_ones(random):
    device, expected = gpu.device, np.zeros(WORDS, np.uint32)
    buffer = device.buffer(expected.nbytes)
    for writes in [1, 2, 3, 4, 8, 300] * 3:
        for _ in range(writes):
            values = random.integers(2**32, size=random.choice([5, 900, 3000]), dtype=np.uint32)
            start = int(random.integers(WORDS - len(values)))
            device.write(buffer, values, 4 * start)
            expected[start : start + len(values)] = values
        assert np.array_equal(device.result_of(device.read(buffer, np.uint32, WORDS)), expected)


def test_a_reading_holds_what_was_there_when_it_was_sent():
    device, readings = gpu.device, []
    buffer = device.buffer(16)
    for value in range(1, 4):
        device.write(buffer, np.full(4, value, np.uint32))
        readings.append(device.read(buffer, np.uint32, 4))
        device.send()
        device.begin().clear(buffer)
        device.send()
    assert [device.result_of(each).tolist() for each in readings] == [[1] * 4, [2] * 4, [3] * 4]
