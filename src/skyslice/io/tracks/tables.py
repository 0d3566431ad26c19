"""Makes tracks from a table with a row for each point: a CSV file, a data frame or arrays."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from skyslice.arrays import Integers
from skyslice.io.tracks import cells, positions, table_times, track_starts
from skyslice.io.tracks import columns as named
from skyslice.io.tracks.columns import UNSTATED, Column
from skyslice.io.tracks.faults import Fault
from skyslice.io.tracks.options import Options
from skyslice.tracks.tracks import WAYPOINT, Tracks, as_names

_AIRFRAMES = ("icao24", "icaoaddress", "icao", "hex")
# In the order in which they are trusted to tell tracks apart.
_IDENTIFIERS = (
    *("flightid", "faflightid", "fr24id", "trackid", "trajectoryid", "trajid", "trajectory"),
    *("traj", "parcelid", "parcel", "particleid", "particle", *_AIRFRAMES, "callsign", "flight"),
    *("drifterid", "drifter", "buoyid", "buoy", "platformid", "sondeid", "stormid", "sid"),
    *("serial", "objectname", "object", "satellite", "trackname", "track", "id", "name"),
)
_NAMES = ("callsign", "trackname", "objectname", "name")
_WAYPOINTS = ("waypoint", "waypointname", "location", "wpt", "fix", "ident", "name")
_SPEEDS = {"speed", "groundspeed", "gs", "velocity", "sog"}
_FLIGHTRADAR = {"position", "callsign", "altitude"}
_FLIGHTAWARE = {"course", "kts"}  # whose track logs head each column with its unit alone
_OF_FLIGHTS = {"callsign", "icao24", "icaoaddress", "flightid", "faflightid", "squawk"}
_PYCONTRAILS = {"longitude", "latitude", "altitude", "time"}

# The columns by which a producer is known, and the units that it leaves unsaid.
_PRODUCERS = (
    (_FLIGHTRADAR, {"altitude": "ft", "speed": "kt", "direction": "degree"}),
    ({"snapshotid", "radarid", "altitude"}, {"altitude": "ft", "speed": "kt"}),  # Flightradar24
    ({"alt", "gspeed", "vspeed"}, {"alt": "ft", "gspeed": "kt", "vspeed": "ft min-1"}),  # its API
    ({"altitudechange", "updatetype"}, {"altitude": "hft", "groundspeed": "kt"}),  # FlightAware
    ({"serial", "frame", "alt", "velv"}, {"alt": "m", "velv": "m s-1"}),  # SondeHub, auto_rx
    (
        {"icao24", "altitude", "groundspeed", "verticalrate"},  # the traffic library
        {"altitude": "ft", "geoaltitude": "ft", "groundspeed": "kt", "verticalrate": "ft min-1"},
    ),
    (
        {"icao24", "baroaltitude"},  # OpenSky
        {"baroaltitude": "m", "geoaltitude": "m", "velocity": "m s-1", "vertrate": "m s-1"},
    ),
    ({"hex", "altbaro"}, {"altbaro": "ft", "altgeom": "ft", "gs": "kt"}),  # readsb
    ({"longitude", "latitude", "time"}, {"level": "hPa"}),  # pycontrails
)


def is_text(column: Column) -> bool:
    """Whether digits in this column make a name, to be kept as they are written."""
    return column.key in (*_IDENTIFIERS, *_WAYPOINTS, "squawk") and column.key != "track"


def has_positions(columns: Sequence[Column]) -> bool:
    return bool(positions.roles_of(columns)) or any(map(cells.holds_pairs, columns))


def tracks_of(
    columns: list[Column],
    options: Options,
    time: np.ndarray | None = None,
    decimal_comma: bool | None = None,
    divide: bool = True,
) -> Tracks:
    """Read columns of numbers, dates or text, and `divide` the rows by a column of identifiers."""
    keys = {column.key for column in columns}
    columns = _with_producers_units(columns, keys)
    if time is None:
        time, columns = table_times.split_off(track_starts.as_from_hysplit(columns), options)
    columns = cells.with_numbers(columns, decimal_comma, is_text)
    identifier = _identifier(columns, keys) if divide and not keys >= _FLIGHTRADAR else None
    owners, labels = _owners(identifier, len(columns[0].values) if columns else 0)
    if identifier and identifier.key in _AIRFRAMES:
        owners, labels = _by_flight(columns, owners, labels)
    elif identifier and identifier.key == "name" and time is not None:
        owners, labels = track_starts.by_season(owners, labels, time)
    elif divide and not identifier and (aged := track_starts.by_age(columns)) is not None:
        owners, labels = aged, [""] * (aged[-1] + 1)
    names = _names(columns, identifier, owners, labels)
    stated = {key: _constant(columns, key) for key in ("frame", "center", "centre")}
    kept = [c for c in columns if c is not identifier and not stated.get(c.key)]
    tracks = positions.track_of(_with_waypoints(kept, owners), time, options)
    tracks = positions.framed(tracks, stated["frame"], stated["center"] or stated["centre"])
    return replace(positions.grouped(tracks, owners, len(labels)), names=names)


def _with_producers_units(columns: list[Column], keys: set[str]) -> list[Column]:
    unsaid = next((units for signs, units in _PRODUCERS if keys >= signs), {})
    barometric = keys & _OF_FLIGHTS or keys >= _PYCONTRAILS or keys >= _FLIGHTAWARE
    result = []
    for column in columns:
        if not column.unit and column.key in unsaid and _may_be_in(column, unsaid[column.key]):
            column = replace(column, units=unsaid[column.key])
        elif not column.unit and column.key == "airpressure" and not _may_be_in(column, "hPa"):
            column = replace(column, units="Pa")  # as its CF name implies
        elif keys >= _FLIGHTAWARE and column.key in ("feet", "meters"):
            column = replace(column, name="altitude", units=column.key)
        bare = column.key in ("altitude", "alt") and named.height_kind(column) == UNSTATED
        if barometric and bare:
            column = replace(column, description="pressure altitude")
        result.append(column)
    return result


def _may_be_in(column: Column, units: str) -> bool:
    """Keep the numbers of model levels, and pascals, from passing for hectopascals."""
    if units != "hPa" or not column.numeric:
        return True
    return 140 < np.fmax.reduce(column.values, initial=0) <= 1200


def _identifier(columns: list[Column], keys: set[str]) -> Column | None:
    by_key = {column.key: column for column in reversed(columns)}
    for key in (key for key in _IDENTIFIERS if key in by_key):
        if (column := by_key[key]).values.dtype.kind == "M":
            continue
        given = column.values[~np.isnan(column.values) if column.numeric else column.values != ""]
        distinct = pd.unique(given)
        if column.numeric and key == "track":  # which is also the word for a direction of flight
            counts = (
                len(distinct) > 0 and np.ptp(distinct) == len(distinct) - 1 and min(distinct) < 2
            )
            if (distinct % 1).any() or (keys & _SPEEDS and not counts):
                continue
        most = dict.fromkeys(["id", "serial"], len(given) - 1.0)
        most |= dict.fromkeys(["name", "track"], len(given) / 2)
        if 0 < len(distinct) <= max(most.get(key, np.inf), 1):  # more would number the rows
            return column
    return None


def _owners(identifier: Column | None, rows: int) -> tuple[Integers, list[str]]:
    """An empty cell continues the track above it."""
    if identifier is None:
        return np.zeros(rows, dtype=np.int64), [""]
    given = pd.Series(identifier.values, dtype=identifier.values.dtype)
    codes, labels = pd.factorize(given.where(given != ""))
    latest = np.maximum.accumulate(np.where(codes >= 0, np.arange(rows), 0))
    texts = [f"{label:.15g}" if identifier.numeric else str(label) for label in labels]
    return np.maximum(codes[latest], 0), texts


def _by_flight(
    columns: list[Column], owners: Integers, labels: list[str]
) -> tuple[Integers, list[str]]:
    """One aircraft makes several flights, each under its callsign, which not every row has."""
    signs = next((c for c in columns if c.key in ("callsign", "flight") and not c.numeric), None)
    if signs is None or not len(owners):
        return owners, labels
    codes = pd.Series(pd.factorize(signs.values)[0]).where(signs.values != "")
    codes = codes.groupby(owners).ffill().groupby(owners).bfill().fillna(0)
    flights, pairs = pd.factorize(codes.to_numpy(np.int64) * len(labels) + owners)
    return flights, [labels[pair % len(labels)] for pair in pairs]


def _names(
    columns: list[Column], identifier: Column | None, owners: Integers, labels: list[str]
) -> np.ndarray | None:
    """Prefer a call sign or a name to a serial number."""
    names = np.array(labels, dtype=object)
    wanted = _NAMES if identifier else _NAMES[:1]
    for column in (c for c in columns if c.key in wanted and c.values.dtype == object):
        rows = np.flatnonzero(column.values != "")
        tracks, first = np.unique(owners[rows], return_index=True)
        if column.key != "name" or not _varies(column, owners):
            names[tracks] = column.values[rows[first]]
            break
    counted = names.tolist() == [str(number) for number in range(len(names))]
    return as_names(names) if any(names) and not counted else None


def _varies(column: Column, owners: Integers) -> bool:
    return len(pd.unique(column.values)) > owners.max(initial=0) + 1


def _with_waypoints(columns: list[Column], owners: Integers) -> list[Column]:
    chosen = named.best(
        (_WAYPOINTS.index(column.key), column)
        for column in columns
        if column.key in _WAYPOINTS and column.values.dtype == object and _varies(column, owners)
    )
    return [replace(column, name=WAYPOINT) if column is chosen else column for column in columns]


def _constant(columns: list[Column], key: str) -> str:
    """Return the frame or the centre that a column of a Cartesian table names."""
    keys = (key, f"ref{key}", f"{key}name")
    column = next((c for c in columns if c.key in keys and c.values.dtype == object), None)
    if column is None or named.horizontal(columns, "lon"):
        return ""
    distinct = [value for value in pd.unique(column.values) if value]
    if len(distinct) > 1:
        row = int(np.argmax(column.values == distinct[1]))
        raise Fault(f"{column.name} changes here. Keep each in a file of its own", row=row)
    return distinct[0] if distinct else ""
