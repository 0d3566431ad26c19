"""Small synthetic data sets, and float64 calculations that are independent of skyslice."""

import numpy as np
import xarray as xr

import skyslice as ss

LON, LAT = np.arange(0.0, 11), np.arange(40.0, 49)


def isobaric(values, levels=(850, 500), lon=LON, lat=LAT, surface=None, units="hPa"):
    """`values` broadcast to (level, lat, lon)."""
    axes = {"level": ("level", np.array(levels, float), {"units": units}), "lat": lat, "lon": lon}
    values = np.broadcast_to(values, (len(levels), len(lat), len(lon))).astype(float)
    dataset = xr.Dataset({"t": (("level", "lat", "lon"), values, {"units": "K"})}, axes)
    if surface is not None:
        dataset["sp"] = ("lat", "lon"), np.broadcast_to(surface, values.shape[1:]), {"units": "Pa"}
    return dataset


def by_level(*values):
    return np.array(values, float)[:, None, None]


def plane(values, lon=LON, lat=LAT):
    """A field that is the same on both its levels."""
    return ss.open_fields(isobaric(values, lon=lon, lat=lat))["t"]


def hybrid(random, levels=24, lon=LON, lat=LAT):
    """White noise on CF hybrid levels over rough ground; and the pressures in hPa."""
    eta = np.linspace(0.02, 0.998, levels)
    b = eta**2.5
    ap, surface = (eta - b) * 70_000, random.uniform(72_000, 103_000, (len(lat), len(lon)))
    terms = {"formula_terms": "ap: ap b: b ps: ps"}
    dataset = xr.Dataset(
        {
            "t": (("lev", "lat", "lon"), random.normal(250, 20, (levels, len(lat), len(lon)))),
            "ap": ("lev", ap, {"units": "Pa"}),
            "b": ("lev", b),
            "ps": (("lat", "lon"), surface, {"units": "Pa"}),
        },
        {"lev": ("lev", eta, terms), "lat": lat, "lon": lon},
    )
    return dataset, (ap[:, None, None] + b[:, None, None] * surface) / 100


def cut_columns(values, pressures, target):
    result = np.empty(values.shape[1:])
    for j, i in np.ndindex(result.shape):
        column = np.log(pressures[:, j, i])
        result[j, i] = np.interp(np.log(target), column, values[:, j, i], np.nan, np.nan)
    return result


def grib_message(values, sample="regular_ll_pl_grib2", pv=None, **keys):
    """`values` on (lat, lon), from 0°E 42°N in steps of a degree east and south, unless said."""
    import eccodes  # late, so that the rendering tests run without it

    handle = eccodes.codes_grib_new_from_samples(sample)
    rows, columns = np.shape(values)
    grid = {
        "Ni": columns,
        "Nj": rows,
        "longitudeOfFirstGridPointInDegrees": 0,
        "longitudeOfLastGridPointInDegrees": columns - 1,
        "latitudeOfFirstGridPointInDegrees": 42,
        "latitudeOfLastGridPointInDegrees": 43 - rows,
        "iDirectionIncrementInDegrees": 1,
        "jDirectionIncrementInDegrees": 1,
    }
    defaults = {"dataDate": 20200102, "dataTime": 600, "bitsPerValue": 24, "shortName": "t"}
    for key, value in (({} if "_gg_" in sample else grid) | defaults | keys).items():
        eccodes.codes_set(handle, key, value)
    if pv is not None:
        eccodes.codes_set(handle, "PVPresent", 1)
        eccodes.codes_set_array(handle, "pv", pv)
    if np.isnan(values).any():
        eccodes.codes_set(handle, "bitmapPresent", 1)
    eccodes.codes_set_values(handle, np.nan_to_num(np.ravel(values), nan=9999))
    message = eccodes.codes_get_message(handle)
    eccodes.codes_release(handle)
    return message


LAGRANTO = """\
Reference date 20200102_0600 / Time range      90 min

   time       lon      lat     p         TH
--------------------------------------------

   0.00     1.000   41.000   900   290.000
   0.30     2.000   42.000   800  -999.990
   1.00     3.000   43.000   700   300.000

   0.00     5.000   41.000   850   291.000
   0.30     6.000   42.500   650   295.000
   1.00  -999.000 -999.000  -999   299.000
"""

OEM = """\
CCSDS_OEM_VERS = 2.0
COMMENT synthetic
META_START
OBJECT_NAME = PROBE
CENTER_NAME = EARTH
REF_FRAME = EME2000
TIME_SYSTEM = UTC
STOP_TIME = 2020-01-02T06:03:00
META_STOP

2020-01-02T06:00:00.000 7000.0 0.0 0.0 0.0 7.5 0.0
2020-01-02T06:01:00.500 6985.0 449.7 0.0 -0.48 7.48 0.0
2020-01-02T06:02:00.000 6942.0 897.5 0.0 -0.96 7.44 0.0
2020-01-02T06:03:00.000 6870.0 1341.6 0.0 -1.44 7.36 0.0
"""


def mutated(data, random):
    """Cut, drop, repeat or overwrite a little of some bytes."""
    at, span = random.integers(len(data)), random.integers(1, 9)
    noise = bytes(random.choice(list(b"0123456789-+.eE* \n\x00\xffT:="), span).tolist())
    choices = (
        data[:at],
        data[:at] + data[at + span :],
        data[:at] + data[max(at - span, 0) :],
        data[:at] + noise + data[at + span :],
    )
    return choices[random.integers(4)]
