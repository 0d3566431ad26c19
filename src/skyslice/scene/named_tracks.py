"""The tracks of a scene, by the names that a command line or a list can call them."""

from collections.abc import Iterable, Iterator

from skyslice.base.errors import ArgumentError
from skyslice.scene.layer import Layer
from skyslice.tracks.tracks import Tracks


def named_tracks(layers: Iterable[Layer]) -> Iterator[tuple[str, Tracks, int]]:
    """Yield each timed track's name, with the tracks that it is among and its index there.

    One that has no name is called by its file, and if it has company by its number too.
    """
    held = [layer.tracks_to_ride() for layer in layers]
    for tracks in dict.fromkeys(x for x in held if x is not None and x.time is not None):
        for index in range(len(tracks)):
            yield name_of(tracks, index), tracks, index


def name_of(tracks: Tracks, index: int) -> str:
    name = "" if tracks.names is None else str(tracks.names[index]).strip()
    return name or (f"{tracks.origin} {index}" if len(tracks) > 1 else tracks.origin)


def track_called(layers: Iterable[Layer], word: str) -> Tracks | None:
    """Return the one track with this name or file, or else whose name has the word in it."""
    found = find_track(layers, word)
    return found and one_of_them(*found)


def find_track(layers: Iterable[Layer], word: str) -> tuple[Tracks, int] | None:
    """Return the tracks among which `track_called` finds one, and its index there."""
    every, wanted = [*named_tracks(layers)], word.strip().casefold()
    ways = (
        lambda name, tracks: wanted == name.casefold(),
        lambda name, tracks: wanted == tracks.origin.casefold(),
        lambda name, tracks: name.casefold() == f"{tracks.origin.casefold()} {wanted}",
        lambda name, tracks: wanted in name.casefold(),
        lambda name, tracks: wanted in tracks.origin.casefold(),
    )
    for matches in ways:
        if found := [each for each in every if matches(each[0], each[1])]:
            # A craft and the line that it flies along are one track.
            meant = [*dict.fromkeys((name, tracks.origin) for name, tracks, _ in found)]
            if len(meant) > 1:
                some = ", ".join(name[:40] for name, _ in meant[:6])
                raise ArgumentError(f"{word!r:.60} could mean {len(meant):,} tracks: {some}.")
            return found[0][1:]
    return None


def one_of_them(tracks: Tracks, index: int) -> Tracks:
    return tracks if len(tracks) == 1 else tracks[index]
