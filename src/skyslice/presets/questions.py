"""What --distance-to, --mark and --ground-track add to the tracks of a command."""

from skyslice.layers.trajectories.event_marks import beneath, marks_of
from skyslice.layers.trajectories.layer import Trajectories
from skyslice.presets.request import Request, Seen
from skyslice.scene.worlds import Map, World
from skyslice.tracks.questions.asking import Question, in_kilometres, split_off
from skyslice.tracks.tracks import Tracks


def with_distances(every: list[Tracks], request: Request) -> list[Tracks]:
    """Add the distance to the body or the track that --distance-to names."""
    if not (request.distance_to and every):
        return every
    other = split_off(request.distance_to, every)[0]
    request.use("distance_to")
    return [in_kilometres(tracks.distance_to(other)) for tracks in every]


def on_the_map(every: list[Tracks], world: World, request: Request) -> list[Tracks]:
    """Put ground tracks in the place of orbits, if they are asked for on a map."""
    if not (request.ground_track and isinstance(world, Map)):
        return every
    if not all(tracks.geographic for tracks in every):
        request.use("ground_track")
    return [tracks if tracks.geographic else tracks.ground_track() for tracks in every]


def marks_for(every: list[Tracks], world: World, request: Request) -> list[Trajectories]:
    """Return the ground tracks beneath orbits, and each answer to --mark that holds an event."""
    layers = []
    if request.ground_track and not isinstance(world, Map):
        layers = [beneath(each.ground_track()) for each in every if not each.geographic]
        request.use("ground_track", on=Seen.IN_3D if layers else Seen.NOWHERE)
    for question in map(Question.from_words, request.marks):
        answers = [events for events in question.answers(every) if len(events)]
        request.use("marks", on=Seen.IN_3D | Seen.ON_MAP)
        if not answers:
            request.say(f"Found no {question}.")
        for events in on_the_map(answers, world, request):
            layers.append(marks_of(events, question.kind))
    return layers
