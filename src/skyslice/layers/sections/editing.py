"""Which wall the viewer's editor shows, and what it calls that wall's waypoints."""

from collections.abc import Sequence

from skyslice.layers.sections import waypoints
from skyslice.layers.sections.profile_handles import profile_of
from skyslice.layers.sections.walls import VerticalSection
from skyslice.scene.bounds import Waypoints
from skyslice.scene.composition import Depiction
from skyslice.scene.layer import Layer
from skyslice.scene.layouts import FlatLayout, UnrolledLayout
from skyslice.scene.letters import letters_of
from skyslice.scene.model import SceneModel
from skyslice.scene.primitives import Labels
from skyslice.scene.sheets import wall_foot
from skyslice.tracks.routes import Route
from skyslice.tracks.waypoints import MOST_WAYPOINTS, letter


def wall_to_edit(
    scene: SceneModel, preferred: Sequence[Layer | None], may_open: bool
) -> VerticalSection | None:
    """Unless the scene says otherwise, the editor is open for a route, if it `may_open`."""
    if not (may_open if scene.editor is None else scene.editor):
        return None
    walls = scene.shown(VerticalSection)
    routes = [wall for wall in walls if isinstance(wall.path, Route)]
    if not (walls if scene.editor else routes):
        return None
    chosen = [wall for layer in preferred for wall in walls if wall is layer]
    return [*chosen, *routes, *walls][0]


def wall_in(shown: Depiction) -> VerticalSection:
    """Return the edited wall as it is drawn, which lags behind it while fields are read."""
    assert isinstance(shown.source, VerticalSection)
    return shown.source


def names_of(wall: VerticalSection, letters: tuple[str, ...] | None) -> tuple[str, ...]:
    """Return a name for each waypoint. `letters` are those in pictures; a hidden wall has none."""
    count = len(wall.waypoints)
    names = letters or letters_of({0: Waypoints(wall.waypoints, wall.waypoint_names)})[0]
    if len(names) >= count:
        return names
    # Figures name only the ends of a long path.
    first = next((k for k in range(MOST_WAYPOINTS) if letter(k) == names[0]), 0)
    return names[0], *[letter(first + k) for k in range(1, count - 1)], names[-1]


def names_on_map(wall: VerticalSection, letters: tuple[str, ...], layout: FlatLayout) -> Labels:
    """Waypoints in one place, as the ends of a round trip, share a label."""
    columns, places, names = wall.columns, wall.waypoints, names_of(wall, letters)
    by_place: dict[waypoints.Point, dict[str, int]] = {}
    for index in range(len(places))[: waypoints.MOST_ROWS]:
        by_place.setdefault(places[index], {}).setdefault(names[index], index)
    first = columns.waypoints[[min(each.values()) for each in by_place.values()]]
    texts = tuple([" / ".join(each) for each in by_place.values()])
    return Labels(texts, wall_foot(columns, layout)[first], gap=0.7, strong=True)


def notes_on_profile(wall: VerticalSection, layout: UnrolledLayout) -> Labels:
    """Return a route's holds and spirals, and each flight level where it is first reached."""
    if not isinstance(route := wall.path, Route):
        return Labels()
    levels, moves = route.flight_levels, [*route.moves.tolist(), True]
    texts, rows = [], []
    for row, level in enumerate(levels[: waypoints.MOST_ROWS]):
        is_new = not row or level != levels[row - 1]
        words = [f"FL{level:03.0f}"] if is_new else []
        if is_new and not moves[row]:
            words = [f"spiral to {words[0]}"]
        if route.holds and route.holds[row]:
            words += [f"hold {route.holds[row]:g} min"]
        if words:
            texts += [", ".join(words)]
            rows += [row]
    return Labels(tuple(texts), profile_of(route, layout)[rows])
