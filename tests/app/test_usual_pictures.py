"""What the command draws of a model's own grid with no options."""

import sys

import numpy as np
import pytest
import xarray as xr

import skyslice as ss
from skyslice.cli import main


def usual_level(files, tmp_path, monkeypatch):
    saved = str(tmp_path / "scene.json")
    monkeypatch.setattr(sys, "argv", ["skyslice", "render", *map(str, files), "-o", saved])
    with pytest.raises(SystemExit) as end:
        main()
    assert not end.value.code
    return ss.load_scene(saved).layers[0]


def test_a_land_mask_gets_no_lines(tmp_path, monkeypatch):
    mask = ("lat", "lon"), np.eye(4), {"long_name": "Land-sea mask", "units": "(0 - 1)"}
    axes = {"lon": np.arange(4.0), "lat": np.arange(4.0)}
    xr.Dataset({"lsm": mask}, axes).to_netcdf(tmp_path / "mask.nc")
    assert not usual_level([tmp_path / "mask.nc"], tmp_path, monkeypatch).contours


def test_a_moving_nest_is_cut_at_a_pressure(corpus, tmp_path, monkeypatch):
    nest = corpus / "grids" / "wrf_moving_nest_katrina.nc"
    assert usual_level([nest], tmp_path, monkeypatch).pressure == 850
