"""A planned flight: waypoints with flight levels, a departure time and a speed."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from skyslice.base import geodesy, standard_atmosphere, times
from skyslice.base.arrays import Booleans, Floats, as_floats, as_number
from skyslice.base.errors import ArgumentError
from skyslice.base.units import FLIGHT_LEVEL
from skyslice.fields.wind import Wind
from skyslice.tracks import curves
from skyslice.tracks.tracks import HEIGHT_REFERENCES, PRESSURE_ALTITUDE, WAYPOINT, Tracks, as_names
from skyslice.tracks.waypoints import MOST_WAYPOINTS, labels_of, moves_in

if TYPE_CHECKING:
    import pandas as pd

KNOT = 1852 / 3600  # m/s

_STEP = 10_000.0  # m between the points of its track, at most
_MOST_POINTS = 20_000


@dataclass(frozen=True)
class Route:
    """Great circles between waypoints, flown at one speed over the ground.

    Parameters
    ----------
    waypoints
        (lon, lat) pairs; or `Tracks` with one route, as `open_tracks` reads from an MSS plan.
        Geometric heights give no flight levels: convert them with `Tracks.with_pressure`.
    flight_levels
        One for all, or one for each waypoint, in hundreds of feet. Between two, it changes evenly.
    departure, speed
        The time at the first waypoint, and m/s.
    names, comments
        A text for each waypoint. Those with no name are called A, B, C and on.

    Examples
    --------
    >>> route = ss.Route([(0, 40), (0, 49)], 350, departure="2024-01-15T09:00", speed=200)
    >>> route.legs()[["distance_km", "minutes"]].round().values.tolist()
    [[1001.0, 83.0]]
    """

    waypoints: Any
    flight_levels: Any = None
    _: KW_ONLY
    departure: Any
    speed: float
    names: Any = None
    comments: Any = None
    title: str = ""

    def __post_init__(self) -> None:
        given = {}
        if isinstance(self.waypoints, Tracks):
            given = _from_plan(self.waypoints, with_levels=self.flight_levels is None)
        given |= {
            n: v
            for n, v in vars(self).items()
            if n not in given or (n != "waypoints" and v is not None and v is not Route.title)
        }
        points = as_floats("waypoints", given["waypoints"], "degree")
        if (
            points.shape[1:] != (2,)
            or not 2 <= len(points) <= MOST_WAYPOINTS
            or not np.all(np.abs(points) <= (1e4, 90))
        ):
            raise ArgumentError(
                f"waypoints must be 2 to {MOST_WAYPOINTS} pairs (lon, lat), with latitudes within "
                "±90°."
            )
        levels = as_floats(
            "flight_levels",
            np.nan if given["flight_levels"] is None else given["flight_levels"],
            "100 ft",
        )
        if levels.shape not in ((), (1,), (len(points),)) or not np.all(
            (levels >= -20) & (levels <= 2000)
        ):
            raise ArgumentError(
                "flight_levels must be one, or one for each waypoint: 350 for 35,000 ft."
            )
        vars(self).update(
            waypoints=tuple(map(tuple, points.tolist())),
            flight_levels=tuple(np.broadcast_to(levels, len(points)).tolist()),
            departure=times.as_dates("departure", times.as_time(self.departure))[()],
            speed=as_number("speed", self.speed, 0.1, 3000, "m s-1"),
            names=_as_texts("names", given["names"], len(points)),
            comments=_as_texts("comments", given["comments"], len(points)),
            title=str(given["title"]),
        )
        lengths = np.diff(self.distances)
        if not lengths.sum() > 0 or lengths.max() > (np.pi - 1e-6) * geodesy.EARTH_RADIUS:
            raise ArgumentError(
                "A route needs two different waypoints, and none opposite the next."
            )

    @cached_property
    def distances(self) -> Floats:
        """The metres flown up to each waypoint."""
        return curves.distance_along(*np.transpose(self.waypoints))

    @property
    def moves(self) -> Booleans:
        """Which waypoints differ from the one before. A plan may name one twice, to climb there."""
        return moves_in(self.distances)

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """What each waypoint is called in figures, tables and plans: its name, or else a letter."""
        return labels_of(self.names, self.moves)

    @cached_property
    def plan(self) -> Tracks:
        """Its waypoints, with their times. `save_tracks` writes this as an MSS plan."""
        lon, lat = np.transpose(self.waypoints)
        height = FLIGHT_LEVEL * np.array(self.flight_levels)
        tracks = Tracks.from_arrays(
            self._time_at(self.distances),
            height_reference=PRESSURE_ALTITUDE,
            lon=lon,
            lat=lat,
            height=height,
        )
        texts = {
            name: np.array(each, object)
            for name, each in ((WAYPOINT, self.names or self.labels), ("comments", self.comments))
            if each
        }
        return replace(tracks, texts=texts, names=as_names([self.title]) if self.title else None)

    @cached_property
    def track(self) -> Tracks:
        """A point every 10 km or less, with its time, pressure, distance and leg."""
        step, lengths = max(_STEP, self.distances[-1] / _MOST_POINTS), np.diff(self.distances)
        places = curves.places_for(np.maximum(lengths / step, 8), np.ones(len(lengths), bool))
        lon, lat = curves.great_circle(self.plan["lon"], self.plan["lat"], places)
        distance, height = (
            curves.linear(each, places) for each in (self.distances, self.plan["height"])
        )
        tracks = Tracks.from_arrays(
            self._time_at(distance), height_reference=PRESSURE_ALTITUDE, lon=lon, lat=lat,
            height=height,
            pressure=np.exp(standard_atmosphere.log_pressure_at(height)), distance=distance,
            leg=np.minimum(np.floor(places), len(lengths) - 1),
        )  # fmt: skip
        return replace(tracks, units={"distance": "m"})

    def at(self, times: object, scale: str = "UTC") -> Tracks:
        """Return where it is at some times, as `Tracks.at` does."""
        return self.track.at(times, scale)

    def tail_winds(self, wind: Wind) -> Floats:
        """Return each leg's mean in m/s, as it is flown; NaN if any of it is missing.

        What lies under the model's ground or lowest level, as a take-off does, is left out.
        """
        if not isinstance(wind, Wind):
            raise ArgumentError(f"wind must be fields.wind, not {wind!r:.60}.")
        track = self.track
        middles = np.arange(track.offsets[-1] - 1) + 0.5
        lon, lat = curves.great_circle(track["lon"], track["lat"], middles)
        distance, pressure = (
            curves.linear(track[name], middles) for name in ("distance", "pressure")
        )
        on_way = Tracks.from_arrays(self._time_at(distance), lon=lon, lat=lat, pressure=pressure)
        u, v = (on_way.sample(field)[field.name] for field in wind)
        flown = np.ones(len(u))
        if np.isnan(u).any():
            higher = replace(
                on_way, variables={**on_way.variables, "pressure": np.fmin(pressure, 500)}
            )
            under = np.isnan(u) & ~np.isnan(higher.sample(wind.u)[wind.u.name])
            u[under] = v[under] = flown[under] = 0
        ahead = np.diff(geodesy.direction(track["lon"], track["lat"]), axis=0)
        blowing = u[:, None] * geodesy.direction(lon + 90, 0) + v[:, None] * geodesy.direction(
            lon, lat + 90
        )
        sums = (
            np.bincount(track["leg"][:-1].astype(int), each)
            for each in (np.sum(ahead * blowing, 1), flown * np.linalg.norm(ahead, axis=1))
        )
        with np.errstate(invalid="ignore"):
            return np.where(self.moves[1:], np.divide(*sums), np.nan)

    def legs(self, wind: Wind | None = None) -> "pd.DataFrame":
        """Return a row for each leg; with `wind`, its mean tail wind too."""
        import pandas as pd

        names, lengths = list(self.labels), np.diff(self.distances)
        table = {
            "from": names[:-1],
            "to": names[1:],
            "distance_km": lengths / 1000,
            "minutes": lengths / self.speed / 60,
            "arrival": self.plan["time"][1:],
            "from_level": self.flight_levels[:-1],
            "to_level": self.flight_levels[1:],
        }
        return pd.DataFrame(
            table | ({} if wind is None else {"tail_wind_kt": self.tail_winds(wind) / KNOT})
        )

    def _time_at(self, distance: Floats) -> Any:
        return self.departure + np.round(1e6 * distance / self.speed).astype("timedelta64[us]")


def flight_levels_of(tracks: Tracks) -> Floats | None:
    """Return each point's flight level, or None for tracks that lie on no level.

    A flight level is a pressure, so a geometric height gives none.
    """
    barometric = "height" in tracks.variables and tracks.height_reference == PRESSURE_ALTITUDE
    if "pressure" in tracks.variables:
        if not barometric or np.isnan(tracks["height"]).any():
            return np.round(standard_atmosphere.height_at(tracks["pressure"]) / FLIGHT_LEVEL, 3)
    elif "height" not in tracks.variables:
        return None
    elif not barometric:
        raise ArgumentError(
            f"The heights of {tracks.origin} are {HEIGHT_REFERENCES[tracks.height_reference]}, "
            "and give no flight levels. Convert them with a model, as in "
            "tracks.with_pressure(fields). If they are pressure altitudes already, head their "
            "column 'pressure altitude', or give from_arrays that height_reference."
        )
    return np.round(tracks["height"] / FLIGHT_LEVEL, 10)


def _from_plan(plan: Tracks, with_levels: bool) -> dict[str, Any]:
    if len(plan) != 1 or not plan.geographic:
        raise ArgumentError(f"{plan.origin} is not one route in lon and lat, with flight levels.")
    levels = flight_levels_of(plan) if with_levels else None
    if levels is not None and np.isnan(levels).any():
        raise ArgumentError(
            f"Point {np.isnan(levels).argmax()} of {plan.origin} has no flight level: its height "
            "or pressure is missing, or it lies outside the model. Give the flight levels."
        )
    texts = {
        name: plan.texts.get(key) for name, key in (("names", WAYPOINT), ("comments", "comments"))
    }
    return {
        "waypoints": np.stack([plan["lon"], plan["lat"]], axis=1),
        "flight_levels": None if levels is None else np.round(levels, 6),
        "title": "" if plan.names is None else plan.names[0],
        **{name: None if each is None else list(each) for name, each in texts.items()},
    }


def _as_texts(name: str, value: Any, count: int) -> tuple[str, ...] | None:
    if value is None:
        return None
    if (
        isinstance(value, str)
        or not isinstance(value, Sequence)
        or [isinstance(v, str) for v in value] != [True] * count
    ):
        raise ArgumentError(f"{name} must be a text for each of the {count} waypoints.")
    return tuple(value) if any(value) else None
