"""Synthetic tables of tracks, as the command and the viewer take them."""

import sys

import numpy as np
import pandas as pd
import pytest
from analytic import RADIUS, dataset

import skyslice as ss
from skyslice import cli
from skyslice.app import documents
from skyslice.presets.request import Request

SCALE_HEIGHT = 287.05 * 260 / 9.80665  # m, in an atmosphere of 260 K
ROUTE = "--departure 2024-03-01T01 --speed 200m/s"


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    flight = {"time": "2024-03-01T01", "lon": 0, "lat": [30, 40], "gps_altitude_m": 12_000}
    pd.DataFrame(flight).to_parquet("flight")

    def run(line):
        monkeypatch.setattr(sys, "argv", ["skyslice", *line.split()])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return stop.value.code, "".join(capfd.readouterr())

    return run


def test_a_plans_flight_levels_come_through_the_model_or_not_at_all(run):
    def heights(hours, pressure, lat, lon):
        return SCALE_HEIGHT * np.log(1013.25 / pressure)

    dataset(levels=(100, 200, 300, 1000), u=0, v=0, gh=heights).to_netcdf("model")
    assert run(f"legs model --along flight {ROUTE} -o plan.ftml")[0] == 0
    pressure = 1013.25 * np.exp(-12_000 * RADIUS / (RADIUS + 12_000) / SCALE_HEIGHT)
    expected = 11_000 + 287.05 * 216.65 / 9.80665 * np.log(226.32 / pressure)
    np.testing.assert_allclose(ss.open_tracks("plan.ftml")["height"], expected, atol=1)
    dataset(u=0, v=0).to_netcdf("winds")
    status, text = run(f"legs winds --along flight {ROUTE} -o other.ftml")
    assert status == 1 and "no flight levels" in text


def test_info_and_the_viewer_take_parquet(run, user, tmp_path):
    assert "flight (Parquet)" in run("info flight")[1]
    documents.open_files(user.session, [tmp_path / "flight"], True, Request())
    user.settle()
    (layer,) = user.session.scene.layers
    assert layer.first["lat"].tolist() == [30, 40]
