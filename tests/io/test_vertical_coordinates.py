"""The formulas of CF's Appendix D, and WRF's tools' levels. All data are synthetic."""

import numpy as np
import pytest
import xarray as xr
from synthetic_data import LAT, LON, by_level, cut_columns

import skyslice as ss

ETA = np.array([0.1, 0.3, 0.55, 0.8, 0.98])
B = ETA**3
GROUND = 75_000 + 2500 * LON + 100 * (LAT[:, None] - 40)
VALUES = by_level(210, 235, 250, 280, 284) + LON + np.zeros(GROUND.shape)
PA, HPA = {"units": "Pa"}, {"units": "hPa"}


def on_levels(name, terms, levels=ETA, **variables):
    attributes = {"formula_terms": terms} | ({"standard_name": name} if name else {})
    for key, value in variables.items():
        values, given = value if isinstance(value, tuple) else (value, {})
        variables[key] = ("k",) * np.ndim(values), values, given
    return xr.Dataset(
        {"t": (("k", "lat", "lon"), VALUES), "PS": (("lat", "lon"), GROUND, PA), **variables},
        {"k": ("k", levels, attributes), "lat": LAT, "lon": LON},
    )


LN, SIGMA = "atmosphere_ln_pressure_coordinate", "atmosphere_sigma_coordinate"
HYBRID = "atmosphere_hybrid_sigma_pressure_coordinate"
LN_HYBRID = "atmosphere_hybrid_sigma_ln_pressure_coordinate"
eta, b, numbers = by_level(*ETA), by_level(*B), np.arange(1, 6)
BY_POWERS = 1e5 * eta * (GROUND / 1e5) ** b
CASES = {
    "ln p": (on_levels(LN, "p0: P lev: k", -np.log(ETA), P=(700, HPA)), 7e4 * eta),
    "ln p apart": (on_levels(LN, "LEV: z P0: P", numbers, P=(7e4, PA), z=-np.log(ETA)), 7e4 * eta),
    "sigma": (on_levels(SIGMA, "sigma: k ps: PS"), eta * GROUND),
    "sigma top": (
        on_levels(SIGMA, "Sigma: k PS: PS PTOP: top", top=(50, HPA)),
        5000 + eta * (GROUND - 5000),
    ),
    "sigma top unnamed": (on_levels(SIGMA, "", ptop=(50, HPA)), 5000 + eta * (GROUND - 5000)),
    "hybrid": (
        on_levels(HYBRID, "A: a B: b P0: P PS: PS", a=ETA - B, b=B, P=(900, HPA)),
        9e4 * (eta - b) + b * GROUND,
    ),
    "hybrid p0 without units": (
        on_levels(HYBRID, "a: a b: b p0: P ps: PS", a=ETA - B, b=B, P=900),
        9e4 * (eta - b) + b * GROUND,
    ),
    "hybrid p0 of one unit": (
        on_levels(HYBRID, "a: a b: b p0: P ps: PS", a=900 * (ETA - B), b=B, P=(1, HPA)),
        9e4 * (eta - b) + b * GROUND,
    ),
    "hybrid without a": (on_levels(HYBRID, "b: b ps: PS", numbers, b=ETA), eta * GROUND),
    "hybrid without b": (on_levels(HYBRID, "ap: a", numbers, a=(700 * ETA, HPA)), 7e4 * eta),
    "ln hybrid eta": (
        on_levels(LN_HYBRID, "eta: k b: b ps: PS p0: P", b=B, P=(1e5, PA)),
        BY_POWERS,
    ),
    "ln hybrid lev": (
        on_levels(LN_HYBRID, "p0: P lev: k b: b ps: PS", b=B, P=(1e3, HPA)),
        BY_POWERS,
    ),
    "ln hybrid unnamed": (on_levels("", "p0: P lev: k b: b ps: PS", b=B, P=(1e5, PA)), BY_POWERS),
    "ln hybrid without b": (on_levels(LN_HYBRID, "p0: P eta: k", P=(7e4, PA)), 7e4 * eta),
    "GEM": (
        on_levels(LN_HYBRID, "a: a b: b ps: PS pref: P", a=np.log(1e5 * ETA), b=B, P=(1e5, PA)),
        BY_POWERS,
    ),
}


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("case", CASES)
def test_formulas(case, order):
    dataset, pascals = CASES[case]
    t = ss.open_fields(dataset.isel(k=slice(None, None, order)))["t"]
    for hectopascals in (200, 620):
        expected = cut_columns(VALUES, np.broadcast_to(pascals / 100, VALUES.shape), hectopascals)
        assert np.isfinite(expected).all()
        np.testing.assert_allclose(t.sample(LON, LAT[:, None], hectopascals), expected, rtol=1e-6)


def test_powers_follow_the_surface_pressure_through_time_and_files(tmp_path):
    dataset = CASES["ln hybrid lev"][0]
    for day, share in ((1, 1), (2, 0.9)):
        step = dataset.assign(PS=(("lat", "lon"), share * GROUND / 100, HPA))
        step = step.assign_coords(time=np.datetime64(f"2020-01-0{day}", "ns"))
        step.to_netcdf(tmp_path / f"{day}.nc")
    t = ss.open_fields(tmp_path / "*.nc")["t"].sel("2020-01-02")
    expected = cut_columns(VALUES, 1000 * eta * (0.9 * GROUND / 1e5) ** b, 600)
    np.testing.assert_allclose(t.sample(LON, LAT[:, None], 600), expected, rtol=1e-6)


REFUSED = [
    (on_levels(LN, "lev: k"), "lack p0"),
    (on_levels(LN_HYBRID, "p0: P lev: k b: b ps: gone", b=B, P=(1e5, PA)), "'gone'"),
    (on_levels(SIGMA, "sigma: k ps: PS ptop: gone"), "'gone'"),
    (on_levels(SIGMA, "sigma: k ptop: top", top=50), "no units"),
    (on_levels(SIGMA, "sigma: k ps: PS ptop: top", top=(50, {"units": "m"})), "is in 'm'"),
    (on_levels("atmosphere_hybrid_height_coordinate", "a: k b: gone"), "heights that follow"),
    (on_levels("atmosphere_sleve_coordinate", "a: k b1: b b2: b", b=B), "heights that follow"),
    (on_levels("", "").assign_coords(k=("k", ETA, {"units": "m", "positive": "down"})), "depths"),
    (on_levels("ocean_s_coordinate", "s: k a: a b: a eta: PS depth: PS", a=0.4), "depths"),
    *(
        (on_levels(f"ocean_{name}_coordinate{form}", "sigma: k"), "depths")
        for name, form in (
            ("sigma", ""),
            ("s", "_g1"),
            ("s", "_g2"),
            ("sigma_z", ""),
            ("double_sigma", ""),
        )
    ),
]


@pytest.mark.parametrize(("dataset", "cause"), REFUSED)
def test_levels_without_pressures_get_a_true_reason(dataset, cause):
    assert cause in ss.open_fields(dataset).unusable["t"]


@pytest.mark.parametrize(("flags", "lowest"), [({}, 250), ({"FLAG_METGRID": 1}, np.nan)])
def test_p_interp_has_a_surface_level_only_in_a_met_em_file(flags, lowest):
    dims = "num_metgrid_levels", "lat", "lon"
    pressure = by_level(1e5, 85e3, 7e4, 5e4) + np.zeros(GROUND.shape)
    dataset = xr.Dataset(
        {"PRES": (dims, pressure, PA), "TT": (dims, pressure / 400)},
        {"lat": LAT, "lon": LON},
        {"TITLE": " OUTPUT FROM WRF V3.5.1 MODEL - ON PRES LEVELS"} | flags,
    )
    values = ss.open_fields(dataset)["TT"].sample(1, 41, [1000, 850])
    np.testing.assert_allclose(values, [lowest, 212.5])
