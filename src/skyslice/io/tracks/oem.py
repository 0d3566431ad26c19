"""CCSDS Orbit Ephemeris Messages as text. The segments of one object make one track."""

import re
from dataclasses import dataclass, field, replace
from datetime import date, timedelta

import numpy as np

from skyslice.errors import FileError
from skyslice.io.files import InputFile
from skyslice.tracks import frames
from skyslice.tracks.tracks import Tracks, concatenate

_EPOCH = re.compile(
    r"(\d{4})-(?:(\d\d)-(\d\d)|(\d{3}))T([01]\d|2[0-3]):([0-5]\d):((?:[0-5]\d|60)(?:\.\d*)?)Z?"
)
_REQUIRED = ("CENTER_NAME", "REF_FRAME", "TIME_SYSTEM")
_COLUMNS = ("x", "y", "z", "vx", "vy", "vz")
_FARTHEST_KM = 1e15
_SYNONYMS = {"J2000": "EME2000"}


@dataclass
class _Segment:
    keywords: dict[str, str] = field(default_factory=dict)
    microseconds: list[int] = field(default_factory=list)
    states: list[list[float]] = field(default_factory=list)


def read(source: InputFile) -> Tracks:
    """Read positions and velocities, in metres, in the file's frame, at UTC times."""
    segments: list[_Segment] = []
    block = "header"
    lines = source.path.read_text(encoding="utf-8-sig", errors="replace").upper().split("\n")
    for number, line in enumerate(map(str.strip, lines), 1):
        try:
            if line and not line.startswith("COMMENT"):
                block = _take(line, block, segments)
        except (ValueError, OverflowError) as error:
            raise FileError(f"{source.path}, line {number}: {error}.") from None
    if block != "data":
        raise FileError(f"{source.path} is truncated: it ends in its {block}.")
    _check_end(source, segments[-1])
    if len({(s.keywords["CENTER_NAME"], s.keywords["REF_FRAME"]) for s in segments}) > 1:
        raise FileError(f"{source.path}: its segments differ in frame or centre. Split the file.")
    objects: dict[str, list[_Segment]] = {}
    for segment in segments:
        objects.setdefault(segment.keywords.get("OBJECT_NAME", ""), []).append(segment)
    return concatenate([_track_of(*item) for item in objects.items()], str(source))


def _take(line: str, block: str, segments: list[_Segment]) -> str:
    """Take in one line, and return the block that the next one is in."""
    if line == "META_START" and block in ("header", "data"):
        segments.append(_Segment())
        return "metadata"
    if block == "metadata":
        if line == "META_STOP":
            _check_metadata(segments[-1].keywords)
            return "data"
        key, equals, value = line.partition("=")
        if not equals:
            raise ValueError("expected KEYWORD = value, or META_STOP")
        segments[-1].keywords[key.strip()] = _SYNONYMS.get(value.strip(), value.strip())
    elif block == "covariance":
        return "data" if line == "COVARIANCE_STOP" else block
    elif block == "data":
        if line == "COVARIANCE_START":
            return "covariance"
        epoch, *words = line.split()
        state = [float(word) for word in words]
        if len(state) not in (6, 9) or not all(abs(value) < _FARTHEST_KM for value in state):
            raise ValueError("expected a time and 6 or 9 finite numbers")
        segments[-1].microseconds.append(_microseconds(epoch))
        segments[-1].states.append(state[:6])
    return block


def _check_metadata(keywords: dict[str, str]) -> None:
    for key in _REQUIRED:
        if not keywords.get(key):
            raise ValueError(f"the metadata lack {key}")
    if keywords["TIME_SYSTEM"] not in frames.TIME_SCALES:
        raise ValueError(
            f"TIME_SYSTEM {keywords['TIME_SYSTEM']} is none of {', '.join(frames.TIME_SCALES)}"
        )
    if "STOP_TIME" in keywords:
        _microseconds(keywords["STOP_TIME"])


def _check_end(source: InputFile, segment: _Segment) -> None:
    """A file cut off at a line's end shows it only by stopping more than a step short."""
    stop, times = segment.keywords.get("STOP_TIME"), segment.microseconds
    if (
        stop
        and len(times) > 1
        and _microseconds(stop) - times[-1] > 1.5 * np.abs(np.diff(times)).max()
    ):
        raise FileError(
            f"{source.path} is truncated: its states end before its STOP_TIME, {stop}. "
            "Copy it again, or correct STOP_TIME if it was cut on purpose."
        )


def _microseconds(epoch: str) -> int:
    match = _EPOCH.fullmatch(epoch)
    if not match:
        raise ValueError(f"{epoch[:40]!r} is no time like 2026-04-02T01:57:37.084")
    year, month, day, day_of_year, hour, minute = (int(part or 1) for part in match.groups()[:6])
    calendar_day = date(year, month, day) + timedelta(day_of_year - 1)
    if calendar_day.year != year:
        raise ValueError(f"{year} has no day {day_of_year}")
    minutes = (calendar_day - date(1970, 1, 1)).days * 1440 + hour * 60 + minute
    return minutes * 60_000_000 + round(float(match[7]) * 1e6)


def _track_of(name: str, segments: list[_Segment]) -> Tracks:
    states = np.array([state for s in segments for state in s.states]).reshape(-1, 6) * 1000
    columns = dict(zip(_COLUMNS, states.T, strict=True))
    if len(segments) > 1:
        columns["segment"] = np.repeat(np.arange(len(segments)), [len(s.states) for s in segments])
    times = [
        frames.to_utc(s.keywords["TIME_SYSTEM"], np.array(s.microseconds, dtype="datetime64[us]"))
        for s in segments
    ]
    track = Tracks.from_arrays(
        np.concatenate(times), [name], segments[0].keywords["REF_FRAME"], **columns
    )
    return replace(track, centre=segments[0].keywords["CENTER_NAME"])
