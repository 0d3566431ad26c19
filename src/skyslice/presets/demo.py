"""The built-in case."""

from skyslice.fields.synthetic import demo_fields
from skyslice.live import HorizontalSection, Scene, VerticalSection
from skyslice.presets.request import WORLDS
from skyslice.scene.section_styles import Contours, Fill
from skyslice.scene.trajectories.layer import Trajectories
from skyslice.tracks.synthetic import demo_tracks


def demo_scene(world: str = "map") -> Scene:
    """Return a synthetic cyclone: its front on a map, its jet in section, and rising air.

    Examples
    --------
    >>> len(ss.demo_scene().layers)
    3
    """
    fields = demo_fields(resolution=0.5, region=(-52, 32, 33, 71))
    scene = Scene(
        WORLDS[world](),
        time=fields["t"].times[6],
        title="A North Atlantic cyclone (synthetic data)",
    )
    jet = Fill(fields["u"], cmap="Blues", levels=range(0, 65, 5))
    scene.add(
        HorizontalSection(850, fill=fields["t"], contours=Contours(fields["z"], interval=400))
    )
    scene.add(
        VerticalSection(
            [(-48, 69), (2, 65), (10, 46.3), (14, 34)],
            fill=jet,
            contours=Contours(fields["t"], interval=10, color="dimgrey"),
        )
    )
    scene.add(Trajectories(demo_tracks(), color="pressure", width=1.6))
    return scene
