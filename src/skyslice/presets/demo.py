"""The built-in case."""

from skyslice.fields.synthetic import demo_fields
from skyslice.layers.sections.levels import HorizontalSection
from skyslice.layers.sections.walls import VerticalSection
from skyslice.layers.trajectories.layer import Trajectories
from skyslice.live import Scene
from skyslice.presets.request import WORLDS
from skyslice.scene.settings import one_of
from skyslice.scene.styles import Contours, Fill
from skyslice.tracks.synthetic import demo_tracks


def add_demo(scene: Scene, world: str) -> None:
    fields = demo_fields(resolution=0.5, region=(-52, 32, 33, 71))
    scene.world, scene.time = WORLDS[one_of(WORLDS)("world", world)](), fields["t"].times[6]
    scene.title = "A North Atlantic cyclone (synthetic data)"
    jet = Fill(fields.wind.speed, cmap="Blues", levels=range(10, 75, 5))
    scene.add(
        HorizontalSection(
            850,
            fill=Fill(fields["t"], units="°C"),
            contours=Contours(fields["z"], interval=4, units="dam"),
        )
    )
    scene.add(
        VerticalSection(
            [(-48, 69), (2, 65), (10, 46.3), (14, 34)],
            fill=jet,
            contours=Contours(fields["t"], interval=10, color="#4a4f57", units="°C"),
        )
    )
    scene.add(Trajectories(demo_tracks(), color="pressure", width=1.6))
