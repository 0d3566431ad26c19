"""The map of some tracks' density that the command line and the viewer show."""

from skyslice.base.errors import ArgumentError
from skyslice.fields.collection import Fields
from skyslice.fields.usual import usual_field
from skyslice.layers.sections.levels import HorizontalSection
from skyslice.scene.styles import Fill
from skyslice.tracks.tracks import Tracks


def density_map(tracks: Tracks, fields: Fields, measure: str | None) -> HorizontalSection:
    """It lies on a model's grid, and is clear where no track passes."""
    if not (like := usual_field(fields)):
        raise ArgumentError(f"{fields.origin} has no grid for a density.")
    density = tracks.density(like, measure)
    return HorizontalSection(fill=Fill(density, "YlOrRd", log=True, under="none"))
