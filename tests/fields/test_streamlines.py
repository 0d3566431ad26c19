import numpy as np
import pytest

from skyslice.fields.streamlines import STEP, streamlines

PLACES = np.arange(121) + 1j * np.arange(101)[:, None]
FROM_MIDDLE = PLACES - (60.3 + 50.2j)


def lines_of(velocity, spacing=8):
    points, offsets = streamlines(velocity, spacing, 1e-3)
    return np.split(points, offsets[1:-1]) if len(points) else []


def test_a_uniform_wind_gives_parallel_lines_from_edge_to_edge():
    lines = lines_of(0 * PLACES + 3)
    np.testing.assert_allclose(np.diff(sorted(line.imag.mean() for line in lines)), 8)
    assert all(line[0].real < STEP and line[-1].real > 120 - 1.01 * STEP for line in lines)


def test_a_vortex_gives_closed_circles():
    inner = [line for line in lines_of(1j * FROM_MIDDLE) if abs(line[0] - (60.3 + 50.2j)) < 49]
    assert len(inner) >= 5
    for line in inner:
        radii = abs(line - (60.3 + 50.2j))
        assert line[0] == line[-1]
        assert np.ptp(radii) < 0.01
        assert abs(np.diff(line)).sum() == pytest.approx(2 * np.pi * radii[0], rel=0.02)


def test_lines_end_at_missing_data_and_calms_and_go_on_beyond():
    velocity = np.where(
        abs(PLACES.real - 40) < 5, np.nan, np.where(abs(PLACES.real - 80) < 5, 0, 1 + 0j)
    )
    x = np.concatenate(lines_of(velocity)).real
    assert not np.any((abs(x - 40) < 5) | (abs(x - 80) <= 4))
    assert all(np.sum(abs(x - middle) < 10) > 200 for middle in (15, 60, 105))
    assert lines_of(0 * PLACES) == lines_of(np.nan * PLACES) == []


@pytest.mark.parametrize("seed", range(4))
def test_any_flow_is_evenly_covered_by_lines_along_it(seed):
    waves = np.random.default_rng(seed).normal(size=(6, 4))

    def flow(at):
        return sum(
            (a + 1j * b) * np.exp(1j * (k * at.real + m * at.imag) / 18) for a, b, k, m in waves
        )

    lines = lines_of(flow(PLACES))
    for index, line in enumerate(lines):
        others = np.concatenate(lines[:index] + lines[index + 1 :])
        assert abs(line[:, None] - others).min() > 0.54 * 8
        along = flow((line[1:] + line[:-1]) / 2)
        assert np.quantile(abs(np.angle(np.diff(line) / along)), 0.9) < 0.02
    gaps = abs(PLACES[8:-8:4, 8:-8:4, None] - np.concatenate(lines)).min(axis=-1)
    assert np.quantile(gaps, 0.98) < 8
